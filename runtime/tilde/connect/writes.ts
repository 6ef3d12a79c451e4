// Tilde's writes have no version and a create is always enabled. These make up for both.
import { setTimeout } from "node:timers/promises";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Stamp } from "../../model/stamp.js";
import { SchedulerError } from "../../scheduler/error.js";
import type { CallOptions, Deployed, Desired } from "../../scheduler/scheduler.js";
import { toTildeCron } from "../cron.js";
import type { Call, Client } from "./client.js";
import { type Routine, RoutineService } from "./generated/tilde/management/v1/management_pb.js";
import type { Listing } from "./listing.js";
import { type Compressions, packPrompt, restamp } from "./prompt.js";
import { editionOf, isWholeRoutine, remoteOf } from "./routine.js";
import { titleTemplate } from "./title.js";
import type { WithFresh } from "./waves.js";

/** Tilde's clock looks for due routines every 15 seconds. A tick that is older than this is not about to fire. */
const FIRES_WITHIN_MS = 20_000;
/** How soon a write may reach Tilde, by a clock that we know to the second. */
const ARRIVES_WITHIN_MS = 2000;
const MOST_LOOKS = 20;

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

  const isAboutToFire = ({ enabled, nextRunAt }: Routine): boolean => {
    const dueInMs = (nextRunAt ? timestampMs(nextRunAt) : Number.NaN) - client.now().getTime();
    return enabled && dueInMs < ARRIVES_WITHIN_MS && dueInMs > -FIRES_WITHIN_MS;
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
        const idle = !enabled && {
          trigger: distantTrigger(),
          prompt: textOf({ ...desired, prompt: "This routine is switched off. Do nothing." }),
        };
        const made = routineIn(
          await client.send(createRoutine, { ...fields, ...idle, agentId }, call("create a routine", prompts, signal)),
        );
        // An interruption does not stop the second half, which would leave it on.
        return enabled ? made : update(made.id);
      }
      // An update computes the next tick from now, so it waits for one that is due to fire first.
      for (let looks = 1; ; looks++) {
        const updated = await ifUnchanged(previous, signal, async (current) =>
          enabled && looks < MOST_LOOKS && isAboutToFire(current) ? undefined : update(current.id, signal),
        );
        if (updated) return updated;
        await setTimeout(7 * (client.timing.backoffMs ?? 150), undefined, { signal }).catch(() =>
          signal?.throwIfAborted(),
        );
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
