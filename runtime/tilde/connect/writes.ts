// Tilde's writes have no version and a create is always enabled. These make up for both.
import { timestampDate } from "@bufbuild/protobuf/wkt";
import { MINUTE_MS } from "../../base/time.js";
import { cadenceOf } from "../../cadence/cadence.js";
import type { Stamp } from "../../model/stamp.js";
import { SchedulerError } from "../../scheduler/error.js";
import { BACKOFF_MS, pause } from "../../scheduler/retry.js";
import type { CallOptions, Deployed, Desired } from "../../scheduler/scheduler.js";
import { toTildeCron } from "../cron.js";
import type { Call, Client } from "./client.js";
import { type Routine, RoutineService } from "./generated/tilde/management/v1/management_pb.js";
import type { Listing } from "./listing.js";
import { SCHEDULED_AT } from "./marker.js";
import { type Compressions, packPrompt, restamp } from "./prompt.js";
import { editionOf, isWholeRoutine, remoteOf } from "./routine.js";
import { titleTemplate } from "./title.js";
import type { WithFresh } from "./waves.js";

/** Tilde's clock fires 25 routines every 15 seconds, so a tick that is due can queue. This is a queue of 1,000. */
const FIRES_WITHIN_MS = 10 * MINUTE_MS;
/** How soon a write may reach Tilde, by a clock that we know to two seconds. */
const ARRIVES_WITHIN_MS = 3000;
const LONGEST_PAUSE_MS = 15_000;

const { createRoutine, updateRoutine, deleteRoutine } = RoutineService.method;
const cronTrigger = (schedule: string) => ({ kind: { case: "cron", value: { schedule } } }) as const;

export interface Writes {
  save(desired: Desired, previous: Deployed | undefined, options?: CallOptions): Promise<Routine>;
  stop(previous: Deployed, stamp: Stamp, options?: CallOptions): Promise<Routine>;
  remove(previous: Deployed, options?: CallOptions): Promise<void>;
}

export function routineWrites(
  client: Client,
  agentId: string,
  fresh: (agentId: string) => WithFresh<Listing>,
  compressions: Compressions,
): Writes {
  const call = (action: string, prompts: string[], signal?: AbortSignal): Call<{ routine?: Routine | undefined }> => ({
    action,
    prompts,
    signal,
    isWhole: ({ routine }) => isWholeRoutine(routine),
  });
  const routineIn = ({ routine }: { routine?: Routine | undefined }): Routine => routine as Routine;
  const textOf = (desired: Desired): string => {
    const packed = packPrompt(desired, compressions);
    if ("error" in packed) throw new SchedulerError("refused", packed.error);
    return packed.text;
  };
  /** It next fires in ten months or more. */
  const distantTrigger = () => cronTrigger(`0 0 1 ${client.now().getUTCMonth() || 12} *`);

  const ifUnchanged = <Result>(
    previous: Deployed,
    signal: AbortSignal | undefined,
    write: (current: Routine) => Promise<Result>,
  ): Promise<Result> =>
    fresh(remoteOf(previous).agentId)(({ byId }) => {
      const current = byId.get(previous.id);
      if (!current || editionOf(current) !== previous.edition) throw conflict();
      return write(current);
    }, signal);

  /** Once the next tick has come too, Tilde is dropping ticks by itself, and a wait could last for good. */
  const isAboutToFire = ({ enabled, nextRunAt }: Routine, cron: string | undefined, waitedMs: number): boolean => {
    if (!enabled || !nextRunAt) return false;
    const due = timestampDate(nextRunAt);
    const lateMs = +client.now() - +due;
    if (lateMs < -ARRIVES_WITHIN_MS) return false;
    const gapMs = cron ? +cadenceOf({ cron, timezone: "UTC" }).next(due) - +due : FIRES_WITHIN_MS;
    return Math.max(lateMs, waitedMs) < Math.min(gapMs, FIRES_WITHIN_MS);
  };

  return {
    async save(desired, previous, { signal } = {}) {
      const { slug: name, enabled, cron } = desired;
      const fields = {
        name,
        prompt: textOf(desired),
        trigger: cronTrigger(toTildeCron(cron)),
        threadTitle: titleTemplate(name),
      };
      const prompts = [desired.prompt, previous?.prompt ?? ""];
      const update = (id: string, until?: AbortSignal): Promise<Routine> =>
        client
          .send(updateRoutine, { ...fields, id, enabled }, call("update a routine", prompts, until))
          .then(routineIn);

      if (!previous) {
        // If the second write is never made, the runner refuses a firing whose marker has no time.
        const idle = !enabled && {
          trigger: distantTrigger(),
          prompt: textOf({ ...desired, prompt: "This routine is switched off. Do nothing." }).replace(
            SCHEDULED_AT,
            "off",
          ),
        };
        const made = routineIn(
          await client.send(createRoutine, { ...fields, ...idle, agentId }, call("create a routine", prompts, signal)),
        );
        // An interruption does not stop the second half, which would leave it on.
        return enabled ? made : update(made.id);
      }
      // An update computes the next tick from now, so it waits for one that is due to fire first.
      for (let waitedMs = 0; ; ) {
        const updated = await ifUnchanged(previous, signal, async (current) =>
          enabled && isAboutToFire(current, previous.cron, waitedMs) ? undefined : update(current.id, signal),
        );
        if (updated) return updated;
        const pauseMs = Math.min(1000 + waitedMs / 4, LONGEST_PAUSE_MS);
        waitedMs += pauseMs;
        await pause((pauseMs * (client.timing.backoffMs ?? BACKOFF_MS)) / BACKOFF_MS, signal);
      }
    },

    stop: (previous, stamp, { signal } = {}) =>
      ifUnchanged(previous, signal, ({ id, name, prompt, trigger, threadTitle }) => {
        // A kind of trigger that our protos lack cannot be sent back, and must not prevent a stop.
        const fields = {
          id,
          name,
          threadTitle,
          prompt: restamp(prompt, stamp),
          trigger: trigger?.kind.case ? trigger : distantTrigger(),
        };
        return client
          .send(updateRoutine, { ...fields, enabled: false }, call("switch a routine off", [previous.prompt], signal))
          .then(routineIn);
      }),

    remove: (previous, { signal } = {}) =>
      fresh(remoteOf(previous).agentId)(async ({ byId }) => {
        const current = byId.get(previous.id);
        if (!current) return;
        if (editionOf(current) !== previous.edition) throw conflict();
        await client.send(
          deleteRoutine,
          { id: current.id },
          { action: "delete a routine", prompts: [previous.prompt], signal },
        );
      }, signal),
  };
}

function conflict(): SchedulerError {
  return new SchedulerError("conflict", "Someone else wrote the routine first.");
}
