// A Connect routine, with its marker, as one whole routine.
import { hash } from "node:crypto";
import { toBinary } from "@bufbuild/protobuf";
import { timestampDate } from "@bufbuild/protobuf/wkt";
import { plainCron } from "../../cadence/parse.js";
import { SLUG } from "../../model/manifest.js";
import type { Alteration, Deployed } from "../../scheduler/scheduler.js";
import { type Routine, RoutineTriggerSchema } from "./generated/tilde/management/v1/management_pb.js";
import { splitMarker } from "./marker.js";
import { type Compressions, isIntact, unpackBody } from "./prompt.js";
import { titleTemplate } from "./title.js";

export function isWholeRoutine(routine: Routine | undefined): boolean {
  return Boolean(
    routine?.id && routine.agentId && routine.name && routine.prompt && routine.createdAt && routine.updatedAt,
  );
}

/** Tilde has no versions, so this stands for all that a write can change. */
export function editionOf({ name, prompt, enabled, trigger, threadTitle, updatedAt }: Routine): string {
  const triggerBytes = trigger && Buffer.from(toBinary(RoutineTriggerSchema, trigger)).toString("base64");
  const written = `${updatedAt?.seconds}.${updatedAt?.nanos}`;
  return hash("sha256", JSON.stringify([name, prompt, enabled, triggerBytes, threadTitle, written]));
}

/** `otherAgent` names the agent that it is on, if that is not ours. */
export function deployedOf(routine: Routine, otherAgent: string | undefined, compressions: Compressions): Deployed {
  const { id, name, enabled, trigger, nextRunAt, lastRunAt, updatedAt } = routine;
  const found = splitMarker(routine.prompt);
  const content = found && unpackBody(found.marker.encoding, found.body, compressions);
  const stamp = found && { ...found.marker.stamp, ...(found.marker.cron && { cron: found.marker.cron }) };
  const schedule = trigger?.kind.case === "cron" ? trigger.kind.value.schedule : undefined;
  const altered: Record<Alteration, boolean> = {
    marker: !(found && content && isIntact(routine.prompt, found)),
    // The title of its threads is the name by which its runs are found.
    name: routine.threadTitle !== titleTemplate(name),
    agent: otherAgent !== undefined,
    triggers: schedule === undefined,
  };
  return {
    id,
    slug: otherAgent === undefined && SLUG.test(name) ? name : undefined,
    provenByPlace: false,
    name,
    otherAgent,
    stamp,
    copyOf: stamp?.slug === name ? undefined : stamp?.slug,
    ...(content ?? { prompt: found?.body ?? routine.prompt, guarded: false }),
    cron: schedule && plainCron(schedule.replaceAll("?", "*")),
    enabled,
    mayFire: enabled,
    altered: (Object.keys(altered) as Alteration[]).filter((part) => altered[part]),
    nextRunAt: enabled ? nextRunAt && timestampDate(nextRunAt) : undefined,
    lastFiredAt: lastRunAt && timestampDate(lastRunAt),
    changedAt: updatedAt ? timestampDate(updatedAt) : new Date(0),
    edition: editionOf(routine),
    kept: routine,
  };
}

export function remoteOf({ kept }: Deployed): Routine {
  return kept as Routine;
}
