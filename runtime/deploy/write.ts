// The write loop for one routine: write; if that fails, read it again and ask what is left to do.
import { SchedulerError } from "../scheduler/error.js";
import { hasTriesLeft, pauseAfter, type Timing } from "../scheduler/retry.js";
import type { Deployed, Scheduler } from "../scheduler/scheduler.js";
import { changesOf } from "./compare.js";
import { type Occasion, stampToWrite } from "./stamping.js";
import type { Operation, Step } from "./step.js";

export interface Writer extends Occasion {
  scheduler: Scheduler;
  timing: Timing;
  signal: AbortSignal | undefined;
}

export interface Written {
  /** The routine as it was last seen. */
  deployed: Deployed | undefined;
  /** Whether Tilde accepted a write, whatever it then stored. */
  isAccepted?: true;
  /** Why the routine is not as it should be. */
  error?: string | undefined;
  /** The call that failed for good, if one did. */
  failure?: SchedulerError | undefined;
}

/** The write that a routine needs as it now is, if it needs one. */
type Need = (current: Deployed | undefined) => Operation | false | undefined;

/** Tries until one write is accepted, none is needed any more, or the tries are used up. */
export async function writeIfNeeded(
  need: Need,
  { slug, deployed }: Pick<Step, "slug" | "deployed">,
  writer: Writer,
): Promise<Written> {
  for (let tries = 1, operation = need(deployed); operation; tries++) {
    const reply = await send(operation, deployed, writer).catch(schedulerError);
    if (!(reply instanceof SchedulerError))
      return { deployed: reply, isAccepted: true, error: faultIn(reply, operation) };

    // The reply may be all that was lost, or someone else may have written first.
    const current = await readAgain(deployed ?? (slug as string), reply, tries, writer).catch(schedulerError);
    if (current instanceof SchedulerError) return failed(deployed, reply);
    // An API may answer a lost race with a plain refusal, so the routine's edition is what tells.
    const lostRace = reply.kind === "conflict" || current?.edition !== deployed?.edition;
    const mayRetry: boolean =
      (reply.transient || lostRace || operation.kind === "remove") && hasTriesLeft(reply, tries);

    deployed = current;
    operation = need(deployed);
    if (operation && !mayRetry) return failed(deployed, reply);
  }
  return { deployed };
}

async function send(
  operation: Operation,
  deployed: Deployed | undefined,
  writer: Writer,
): Promise<Deployed | undefined> {
  const { scheduler, signal } = writer;
  if (operation.kind === "remove") return void (await scheduler.remove(deployed as Deployed, { signal }));
  const stamp = stampToWrite(operation, deployed, writer);
  return operation.kind === "save"
    ? scheduler.save({ ...operation.desired, stamp }, deployed, { signal })
    : scheduler.stop(deployed as Deployed, stamp, { signal });
}

/** Waits as the failure asks, and gives the routine as it then is. Rejects if a read would be of no use. */
async function readAgain(
  which: Deployed | string,
  failure: SchedulerError,
  tries: number,
  { scheduler, timing, signal }: Writer,
): Promise<Deployed | undefined> {
  const isThrottled = failure.retryAfterMs > 0;
  if (failure.kind === "denied" || (isThrottled && !hasTriesLeft(failure, tries))) throw failure;
  if (failure.transient && hasTriesLeft(failure, tries)) await pauseAfter(failure, tries, timing, signal);
  // A read would only add to Tilde's load, and the next write is refused if the routine has changed.
  return isThrottled && typeof which !== "string" ? which : scheduler.get(which, { signal });
}

/** What is wrong with the reply to a write that Tilde accepted. */
function faultIn(stored: Deployed | undefined, operation: Operation): string | undefined {
  if (!stored) return undefined;
  if (stored.replacedAnother)
    return "Another deploy created it at the same moment, and ours replaced it. Check whose it should be.";
  const fields = operation.kind === "save" ? changesOf(operation.desired, stored) : stored.mayFire ? ["enabled"] : [];
  if (fields.length === 0) return undefined;
  const state = stored.mayFire ? " It is switched on, as stored." : "";
  return `Tilde accepted the write but stored something else (${fields.join(", ")}).${state}`;
}

function failed(deployed: Deployed | undefined, failure: SchedulerError): Written {
  const error = failure.kind === "denied" && failure.hint ? `${failure.message} ${failure.hint}` : failure.message;
  return { deployed, failure, error };
}

function schedulerError(error: unknown): SchedulerError {
  if (error instanceof SchedulerError) return error;
  throw error;
}
