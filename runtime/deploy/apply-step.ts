import { RoutineError } from "../base/errors.js";
import { promptOf } from "../model/marker.js";
import { SchedulerError } from "../scheduler/error.js";
import { type Timing, withRetries } from "../scheduler/retry.js";
import type { Target } from "../tilde/open.js";
import type { CallOptions, RemoteRoutine, RestClient } from "../tilde/rest/records.js";
import { changesOf, isPaused } from "./compare.js";
import { decide, type Policy, type Step, stopForWrongSchedule } from "./decide.js";

export interface Job {
  scheduler: RestClient;
  target: Target;
  policy: Policy;
  timing: Timing;
  signal: AbortSignal | undefined;
}

/**
 * Carries out one step. Resolves to an error's text if the routine had to be held back, and rejects if a write failed.
 * `appeared` is a routine that has taken the id of a planned create.
 */
export async function applyStep(step: Step, job: Job, appeared?: RemoteRoutine): Promise<string | undefined> {
  const { scheduler, target } = job;
  const { write } = step;
  const prompts = [write, step.remote].flatMap((side) => (side ? promptOf(side.instruction) : []));
  const call = { signal: job.signal, prompts };
  const policy = policyFor(step, job);
  let current: Step | undefined;
  let failure: string | undefined;
  /** Set once the routine is known to be on with a wrong schedule. The same deploy must not resume it. */
  let mustStop = false;

  const follow = (next: Step | undefined): void => {
    current = next;
    failure ??= next?.action.error;
    if (next && next.action.slug === undefined)
      failure ??= "It stopped being ours after the plan, so it was left as it is.";
    if (write && next?.operation?.kind === "switch-off") mustStop = true;
  };
  const decideAgain = (remote: RemoteRoutine | undefined): void => {
    if (remote) prompts.push(promptOf(remote.instruction));
    const allowed = mustStop ? { ...policy, resume: false } : policy;
    follow(write || remote ? decide(target, write, remote, allowed) : undefined);
  };
  /** A read has had its own tries, so its failure is final. `cause` is reported in its place. */
  const readAgain = (cause?: SchedulerError): Promise<void> =>
    scheduler.getRoutine(step.action.id, call).then(decideAgain, (error) => {
      throw Object.assign(cause ?? error, { transient: false });
    });

  const attempt = async (tryNumber: number): Promise<void> => {
    // A delete and a create have no version to protect them from what happened in the meantime.
    if ((tryNumber > 1 && !current?.remote) || current?.operation?.kind === "delete") await readAgain();
    while (current?.operation) {
      const before: Step = current;
      let reply: RemoteRoutine | undefined;
      try {
        reply = await perform(scheduler, before, call);
      } catch (error) {
        if (!(error instanceof SchedulerError) || error.code === "tilde-denied" || error.retryAfterMs > 0) throw error;
        // The reply may be all that was lost, or someone else wrote first. Only a new read can tell.
        await readAgain(error);
        if (!current?.operation) return;
        throw Object.assign(error, {
          transient:
            error.transient ||
            current.remote?.version !== before.remote?.version ||
            before.operation?.kind === "delete",
        });
      }
      follow(reply && afterWrite(before, reply));
    }
  };

  follow(step);
  if (appeared) decideAgain(appeared);
  try {
    await withRetries(attempt, job.timing, job.signal);
  } catch (error) {
    if (mustStop && error instanceof RoutineError)
      error.message = `Tilde has a wrong schedule for it, and switching it off failed: stop it in Tilde. ${error.message}`;
    throw error;
  }
  return failure;
}

/** The flags cover what the plan showed. A stop or a takeover that happens after it still holds. */
function policyFor({ write, remote }: Step, { target, policy }: Job): Policy {
  return {
    ...policy,
    resume: policy.resume && write && remote && isPaused(remote, write.triggerId),
    adopt: policy.adopt && decide(target, write, remote, {}).contested,
  };
}

/** What a write's reply calls for: nothing, or one stop. Throws if Tilde did not store what was sent. */
function afterWrite({ operation }: Step, reply: RemoteRoutine): Step | undefined {
  const write = operation?.kind === "put" ? operation.write : undefined;
  const stop = write && reply.enabled && stopForWrongSchedule(write, reply);
  if (stop) return { write, remote: reply, ...stop };
  const fields = write ? changesOf(write, reply) : reply.enabled ? ["enabled"] : [];
  if (fields.length === 0) return undefined;
  const state = reply.enabled ? " It is switched on, as stored." : "";
  throw new RoutineError(
    "tilde-reply",
    `Tilde accepted the write but stored something else (${fields.join(", ")}).${state}`,
  );
}

async function perform(
  scheduler: RestClient,
  { operation, remote, action }: Step,
  call: CallOptions,
): Promise<RemoteRoutine | undefined> {
  if (operation?.kind === "put") return scheduler.putRoutine(operation.write, remote, call);
  if (operation?.kind === "switch-off") return scheduler.switchOff(remote as RemoteRoutine, operation.stamp, call);
  await scheduler.deleteRoutine(action.id, call);
  return undefined;
}
