import type { Target } from "../connect.js";
import { RoutineError } from "../errors.js";
import { promptOf } from "../model/marker.js";
import { type Timing, withRetries } from "../retry.js";
import { type CallOptions, type RemoteRoutine, type Scheduler, SchedulerError } from "../scheduler.js";
import { decide, type Policy, type Step, stopForWrongRun } from "./decide.js";

export interface Job {
  scheduler: Scheduler;
  target: Target;
  policy: Policy;
  timing: Timing;
  signal: AbortSignal | undefined;
}

/** Carries out one step. Resolves to an error's text if the routine had to be held back, and rejects if a write failed. */
export async function applyStep(step: Step, job: Job): Promise<string | undefined> {
  const { scheduler, target } = job;
  const prompts = [step.write, step.remote].flatMap((side) => (side ? promptOf(side.instruction) : []));
  const call = { signal: job.signal, prompts };
  // The flags cover what the plan showed. A stop or a takeover that happens after it still holds.
  const planned = decide(target, step.write, step.remote, {});
  let policy: Policy = {
    ...job.policy,
    resume: job.policy.resume && planned.action.error !== undefined,
    adopt: job.policy.adopt && planned.contested,
  };
  let hasWaited = false;
  let current: Step | undefined = step;
  let unsure: SchedulerError | undefined;
  let failure = step.action.error;

  const decideAgain = (remote: RemoteRoutine | undefined): void => {
    if (remote) prompts.push(promptOf(remote.instruction));
    current = step.write || remote ? decide(target, step.write, remote, policy) : undefined;
    failure ??= current?.action.error;
    if (current && current.action.slug === undefined)
      failure ??= "It stopped being ours after the plan, so it was left as it is.";
  };
  const readAgain = async (): Promise<void> => decideAgain(await scheduler.getRoutine(step.action.id, call));

  // A delete takes no version, so this is the only check that the routine is still ours.
  if (step.operation?.kind === "delete") await readAgain();
  await withRetries(
    async () => {
      // A create or a delete has no version to protect it from what happened during the wait.
      if (hasWaited) await readAgain();
      while (current?.operation) {
        const before: Step = current;
        // What was stopped for a wrong next run must not be resumed by the same deploy.
        if (before.operation?.kind === "switch-off") policy = { ...policy, resume: false };
        let reply: RemoteRoutine | undefined;
        try {
          reply = await perform(scheduler, before, call);
        } catch (error) {
          if (!(error instanceof SchedulerError) || error.code === "tilde-denied") throw error;
          hasWaited = error.retryAfterMs > 0;
          if (hasWaited) throw error;
          // The reply may be all that was lost, or someone else wrote first. Only a new read can tell.
          await readAgain().catch(() => {
            unsure = error;
          });
          if (unsure) return;
          if (!current?.operation) return;
          error.transient ||= current.remote?.version !== before.remote?.version || before.operation?.kind === "delete";
          throw error;
        }
        policy = { ...policy, resume: false };
        decideAgain(reply);
        if (current?.operation && current.operation.kind === before.operation?.kind) {
          const fields = current.action.changes?.join(", ") ?? "the routine";
          const stop = step.write && reply && before.operation?.kind === "put" && stopForWrongRun(step.write, reply);
          if (!stop) {
            const state = reply?.enabled ? " It is switched on, as stored." : "";
            throw new RoutineError(
              "tilde-reply",
              `Tilde accepted the write but stored something else (${fields}).${state}`,
            );
          }
          current = { write: step.write, remote: reply, ...stop };
          failure ??= stop.action.error;
        }
      }
    },
    job.timing,
    job.signal,
  );
  if (unsure) throw unsure;
  return failure;
}

async function perform(
  scheduler: Scheduler,
  { operation, remote, action }: Step,
  call: CallOptions,
): Promise<RemoteRoutine | undefined> {
  if (operation?.kind === "put") return scheduler.putRoutine(operation.write, remote, call);
  if (operation?.kind === "switch-off") return scheduler.switchOff(remote as RemoteRoutine, operation.stamp, call);
  await scheduler.deleteRoutine(action.id, call);
  return undefined;
}
