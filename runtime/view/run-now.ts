// Run now. Nothing here is remembered: the page's key, which Tilde honours, makes a press one run.
import { RoutineError } from "../base/errors.js";
import { digestOfText } from "../model/digest.js";
import { SchedulerError } from "../scheduler/error.js";
import type { StartedRun } from "../scheduler/scheduler.js";
import { type Found, findDeployed } from "../status/find.js";
import { readHistory } from "../status/history.js";
import { requireRunnable } from "../status/run-now.js";
import type { RunCall } from "./calls.js";
import { failureOf } from "./failure.js";
import type { Line } from "./line.js";
import type { Failure } from "./protocol.js";
import type { Source } from "./source.js";

/** In place of words that name a flag, or repeat advice that the page already shows. */
const REFUSALS: Record<string, string> = {
  "agent-not-ready": "The agent cannot run it.",
  "routine-not-deployed": "Tilde does not have it yet.",
  "routine-differs": "What Tilde has may not be what its source says.",
};

/** `line` must be this call's own, since its retries tell whether a refusal may have followed a start. */
export async function runNow(
  line: Line,
  readSource: () => Promise<Source>,
  call: RunCall,
): Promise<StartedRun | { error: Failure }> {
  let found: Found;
  try {
    const source = await readSource();
    found = await line.use((signal) => findRunnable(line, source, call, signal));
  } catch (error) {
    const failure = failureOf(error);
    const message = REFUSALS[failure.code];
    return { error: { ...(message ? { code: failure.code, message } : failure), notStarted: true } };
  }
  const { deployed } = found.entry;
  // After a deploy, the same press is a wish to run the new version.
  const key = digestOfText(JSON.stringify([call.key, deployed.stamp?.digest ?? "", deployed.prompt]));
  const retriesBefore = line.retries;
  try {
    return await line.use((signal) => found.scheduler.runNow(deployed, key, { signal }));
  } catch (error) {
    const failure = failureOf(error);
    if (!(error instanceof SchedulerError) || error.transient || line.retries > retriesBefore)
      return { error: { code: failure.code, message: failure.message } };
    const offHint = deployed.mayFire ? undefined : "It is switched off, and Tilde may run only routines that are on.";
    return { error: { ...failure, hint: failure.hint ?? offHint, notStarted: true } };
  }
}

async function findRunnable(line: Line, source: Source, call: RunCall, signal: AbortSignal): Promise<Found> {
  const found = await findDeployed(source.from, call.slug, { ...line.remote, signal });
  requireRunnable(found.entry, call.deployed !== undefined);
  if (source.problem && !call.deployed) throw new RoutineError("routine-differs", source.problem.message);
  if (call.again) return found;
  const { liveRun, unreadable } = await readHistory(found.scheduler, found.entry, { now: line.now(), signal });
  if (liveRun) throw new RoutineError("already-running", "No second run was started.");
  if (unreadable) throw new RoutineError("runs-unreadable", "Its runs cannot be read, so one may be live.");
  return found;
}
