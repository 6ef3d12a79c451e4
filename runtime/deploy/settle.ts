// The write loop for one routine: write; if that fails, read it again and decide what is left to do.
import { SchedulerError } from "../scheduler/error.js";
import { hasTriesLeft, pauseAfter, type Timing } from "../scheduler/retry.js";
import type { Deployed, Scheduler } from "../scheduler/scheduler.js";
import { wordsOf } from "./action.js";
import { changesOf } from "./compare.js";
import { stopForWrongCron } from "./decide.js";
import { type Occasion, stampToWrite } from "./stamping.js";
import type { Operation, Step } from "./step.js";

export interface Writer extends Occasion {
  scheduler: Scheduler;
  timing: Timing;
  signal: AbortSignal | undefined;
}

export interface Settled {
  /** The routine as it was last seen. */
  deployed: Deployed | undefined;
  /** Why it is not as the step wanted. */
  error?: string | undefined;
  /** The call that failed for good, if one did. */
  failure?: SchedulerError;
}

/** Carries out a step. `decideAgain` gives the step for the routine as a new read finds it. */
export async function settle(
  first: Step,
  decideAgain: (deployed: Deployed | undefined) => Step,
  writer: Writer,
): Promise<Settled> {
  let step = first;
  /** Why the routine is being stopped in place of what the source wants. */
  let wrongCron: string | undefined;
  try {
    for (let tries = 1; step.operation; ) {
      if (step.verdict === "wrong-cron") wrongCron ??= wordsOf(step).error;
      const written = await write(step, step.operation, writer).catch(schedulerError);
      if (written instanceof SchedulerError) {
        const deployed = await recover(step, written, tries++, writer);
        // Once its cron is known to be wrong, only the stop is left to do, whatever the flags.
        const next = wrongCron ? stopAgain(step, deployed) : decideAgain(deployed);
        if (next.operation && !mayRetry(step, written, deployed, tries - 1)) throw written;
        step = next;
      } else step = afterWrite(step, written);
    }
  } catch (error) {
    const failure = schedulerError(error);
    const opening = wrongCron && "Tilde has a wrong schedule for it, and switching it off failed: stop it in Tilde.";
    const words = [opening, failure.message, failure.kind === "denied" && failure.hint];
    return { deployed: step.deployed, failure, error: words.filter(Boolean).join(" ") };
  }
  const isLost = first.slug !== undefined && step.slug === undefined && step.deployed !== undefined;
  const error = isLost ? "It stopped being ours after the plan, so it was left as it is." : wordsOf(step).error;
  return { deployed: step.deployed, error: wrongCron ?? error };
}

/** Makes the write that `needed` gives for the routine as it is, if it gives one. */
export function writeWhile(
  needed: (current: Deployed | undefined) => Operation | false | undefined,
  { slug, deployed }: Pick<Step, "slug" | "deployed">,
  writer: Writer,
): Promise<Settled> {
  const stepFor = (current: Deployed | undefined): Step => ({
    ...done({ slug, desired: undefined }, current),
    operation: needed(current) || undefined,
  });
  return settle(stepFor(deployed), stepFor, writer);
}

async function write(step: Step, operation: Operation, writer: Writer): Promise<Deployed | undefined> {
  const { scheduler, signal } = writer;
  const { deployed } = step;
  if (operation.kind === "save") {
    const stamp = stampToWrite(operation.desired.stamp, step, writer);
    return scheduler.save({ ...operation.desired, stamp }, deployed, { signal });
  }
  if (operation.kind === "stop")
    return scheduler.stop(deployed as Deployed, stampToWrite(operation.stamp, step, writer), { signal });
  await scheduler.remove(deployed as Deployed, { signal });
  return undefined;
}

/** Waits, and gives the routine as it now is. The reply may be all that was lost, or someone else wrote first. */
async function recover(
  step: Step,
  failure: SchedulerError,
  tries: number,
  writer: Writer,
): Promise<Deployed | undefined> {
  const { scheduler, timing, signal } = writer;
  const isThrottled = failure.retryAfterMs > 0;
  if (failure.kind === "denied" || (isThrottled && !hasTriesLeft(failure, tries))) throw failure;
  if (failure.transient && hasTriesLeft(failure, tries)) await pauseAfter(failure, tries, timing, signal);
  // A read would only add to Tilde's load, and the next write is refused if the routine has changed.
  if (isThrottled && step.deployed) return step.deployed;
  return scheduler.get(step.deployed ?? (step.slug as string), { signal }).catch((error) => {
    // A read has had its own tries, and the write's failure says more.
    throw error instanceof SchedulerError ? failure : error;
  });
}

function mayRetry(step: Step, failure: SchedulerError, deployed: Deployed | undefined, tries: number): boolean {
  // An API may answer a lost race with a plain refusal, so the routine's edition is what tells.
  const lostRace = failure.kind === "conflict" || deployed?.edition !== step.deployed?.edition;
  return (failure.transient || lostRace || step.operation?.kind === "remove") && hasTriesLeft(failure, tries);
}

function stopAgain(step: Step, deployed: Deployed | undefined): Step {
  return deployed?.mayFire ? { ...step, deployed } : done(step, deployed);
}

/** What a write's reply calls for: nothing, or one stop. Throws if Tilde did not store what was sent. */
function afterWrite(step: Step, stored: Deployed | undefined): Step {
  if (!stored) return done(step, stored);
  const desired = step.operation?.kind === "save" ? step.operation.desired : undefined;
  const stop = desired && stopForWrongCron(desired, stored);
  if (stop) return { ...step, desired, deployed: stored, ...stop };
  if (stored.replacedAnother)
    throw new SchedulerError(
      "conflict",
      "Another deploy created it at the same moment, and ours replaced it. Check whose it should be.",
    );
  const fields = desired ? changesOf(desired, stored) : stored.mayFire ? ["enabled"] : [];
  if (fields.length === 0) return done(step, stored);
  const state = stored.mayFire ? " It is switched on, as stored." : "";
  throw new SchedulerError(
    "reply",
    `Tilde accepted the write but stored something else (${fields.join(", ")}).${state}`,
  );
}

function done({ slug, desired }: Pick<Step, "slug" | "desired">, deployed: Deployed | undefined): Step {
  return { verdict: "same", slug, desired, deployed };
}

function schedulerError(error: unknown): SchedulerError {
  if (error instanceof SchedulerError) return error;
  throw error;
}
