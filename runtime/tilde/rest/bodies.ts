import type { Stamp } from "../../model/stamp.js";
import { toTildeCron } from "../cron.js";
import type { RemoteRoutine, RoutineWrite } from "./records.js";
import { type Kept, STAMP_KEY, type Wire } from "./replies.js";

type Body = Wire["PutRoutineBody"];

/** What Tilde adds to a trigger, and does not take back. */
const TRIGGER_STATE = [
  "created_at",
  "updated_at",
  "next_run_at",
  "schedule_description",
  "last_run_at",
  "last_session_id",
  "last_error",
];

export function bodyOfWrite(write: RoutineWrite, previous: RemoteRoutine | undefined): Body {
  const { triggerId: id, enabled } = write;
  const metadata =
    (previous?.kept as Kept | undefined)?.triggers.find((trigger) => trigger.id === id)?.metadata ?? undefined;
  return {
    agent_id: write.agentId,
    name: write.name,
    instruction: write.instruction,
    enabled,
    triggers: [{ id, kind: "schedule", schedule: toTildeCron(write.cron), enabled, metadata }],
    ...carriedOver(previous, write.stamp),
  };
}

export function bodyOfSwitchOff(previous: RemoteRoutine, stamp: Stamp): Body {
  const triggers = (previous.kept as Kept).triggers.map((trigger) =>
    Object.fromEntries(
      Object.entries(trigger).filter(([key, value]) => !TRIGGER_STATE.includes(key) && value !== null),
    ),
  );
  const { agentId, name, instruction } = previous;
  return {
    agent_id: agentId,
    name,
    instruction,
    enabled: false,
    triggers: triggers as Body["triggers"],
    ...carriedOver(previous, stamp),
  };
}

function carriedOver(
  previous: RemoteRoutine | undefined,
  stamp: Stamp,
): Pick<Body, "metadata" | "authorization" | "expected_version"> {
  const kept = previous?.kept as Kept | undefined;
  return {
    metadata: { ...kept?.metadata, [STAMP_KEY]: stamp },
    authorization: kept?.authorization ?? { visibility: "team", ownership: "team" },
    ...(previous && { expected_version: previous.version }),
  };
}
