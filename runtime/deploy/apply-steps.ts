import pMap from "p-map";
import { RoutineError } from "../base/errors.js";
import { promptOf } from "../model/marker.js";
import type { RemoteRoutine } from "../tilde/rest/records.js";
import { applyStep, type Job } from "./apply-step.js";
import { type Action, decide, type Step } from "./decide.js";
import { isStop } from "./plan-steps.js";

export interface Progress {
  done: number;
  total: number;
}

const CONCURRENCY = 16;
/** After this many failures in a row to reach Tilde, the rest would only take long to fail too. */
const OUTAGE = 3 * CONCURRENCY;

/** Applies the stops, then the rest. One failure does not stop the others. */
export async function applySteps(
  steps: Step[],
  job: Job,
  onProgress?: (progress: Progress) => void,
): Promise<Action[]> {
  const errors = new Map<Step, string>();
  /** By prompt, the removed routines that could not be stopped. */
  const stillOn = new Map<string, string>();
  const writes = steps.filter(({ operation }) => operation);
  let [done, unanswered] = [0, 0];

  // A plan may wait long for its approval, and a create would overwrite whatever has taken its id since.
  let listed: Promise<Map<string, RemoteRoutine>> | undefined;
  const listAgain = (): NonNullable<typeof listed> => {
    listed ??= job.scheduler
      .listRoutines({ signal: job.signal })
      .then((remotes) => new Map(remotes.map((remote) => [remote.id, remote])));
    return listed;
  };

  const heldBack = ({ write }: Step): string | undefined => {
    if (job.signal?.aborted) return "Not applied: the deploy was interrupted.";
    if (unanswered >= OUTAGE) return "Not applied: Tilde stopped answering.";
    const oldName = write?.enabled && stillOn.size > 0 && stillOn.get(promptOf(write.instruction));
    return oldName
      ? `Not applied: ${oldName} has the same prompt and could not be stopped, so both would run.`
      : undefined;
  };

  const attempt = async (step: Step): Promise<string | undefined> => {
    try {
      const held = await applyStep(step, job, step.remote ? undefined : (await listAgain()).get(step.action.id));
      unanswered = 0;
      return held;
    } catch (error) {
      if (job.signal?.aborted) return "Interrupted: it may or may not have been applied.";
      if (!(error instanceof RoutineError)) throw error;
      unanswered = /unreachable|unavailable/.test(error.code) ? unanswered + 1 : 0;
      const text = error.code === "tilde-denied" ? `${error.message} ${error.hint}` : error.message;
      return step.write ? text : `${text}${await stopInstead(step)}`;
    }
  };

  const stopInstead = async (step: Step): Promise<string> => {
    const remote = step.remote as RemoteRoutine;
    if (step.operation?.kind === "delete") {
      const switchOff = { ...job, policy: {} };
      const stopped = await applyStep(decide(job.target, undefined, remote, {}), switchOff).then(
        () => true,
        () => false,
      );
      if (stopped) return " It is switched off; deploy again to delete it.";
    }
    stillOn.set(promptOf(remote.instruction), step.action.slug as string);
    return "";
  };

  for (const phase of [writes.filter(isStop), writes.filter((step) => !isStop(step))]) {
    await pMap(
      phase,
      async (step) => {
        const error = heldBack(step) ?? (await attempt(step));
        if (error) errors.set(step, error);
        done++;
        onProgress?.({ done, total: writes.length });
      },
      { concurrency: CONCURRENCY },
    );
  }
  return steps.map((step) => (errors.has(step) ? { ...step.action, error: errors.get(step) as string } : step.action));
}
