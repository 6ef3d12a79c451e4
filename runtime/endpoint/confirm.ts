import { setTimeout as sleep } from "node:timers/promises";
import { RoutineError } from "../base/errors.js";
import type { Execution, RemoteRoutine, RestClient } from "../tilde/rest/records.js";
import { genuineStamp } from "../tilde/rest/routine.js";

const CONFIRM_MS = 3000;
const FIRST_PAUSE_MS = 50;
const SECOND_READ_MS = 1200;

export interface Confirmed {
  routine: RemoteRoutine;
  slug: string;
  /** Undefined if Tilde shows the session only as the routine's last. */
  execution: Execution | undefined;
  /** Why the executions could not be read. */
  listError?: string;
}

interface Claimed {
  agentId: string;
  routineId: string;
  sessionId: string;
}

/** Asks Tilde whether the routine opened this session. Gives the cause, in words, if it does not say so in time. */
export async function confirm(
  scheduler: RestClient,
  { agentId, routineId, sessionId }: Claimed,
): Promise<Confirmed | { cause: string }> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), CONFIRM_MS);
  const { signal } = deadline;
  let cause = "Tilde did not answer in time.";
  const causeOf = (error: unknown): string => (error instanceof RoutineError ? error.message : cause);
  try {
    for (let pause = FIRST_PAUSE_MS; ; pause *= 1.5) {
      const listed = hedged(() => scheduler.listExecutions(routineId, { count: 500, sessionId, signal })).catch(
        (error: Error) => error,
      );
      const routine = await hedged(() => scheduler.getRoutine(routineId, { signal }));
      const slug = routine && genuineStamp({ ...routine, agentId }, routine)?.slug;
      if (!routine || slug === undefined)
        return { cause: "The marker names no routine that was deployed for this agent." };
      const rows = await listed;
      const execution = rows instanceof Error ? undefined : rows.find((row) => row.sessionId === sessionId);
      if (execution || [routine, ...routine.triggers].some(({ lastSessionId }) => lastSessionId === sessionId)) {
        return { routine, slug, execution, ...(rows instanceof Error && { listError: causeOf(rows) }) };
      }
      if (rows instanceof Error) throw rows;
      cause = "This session is not one of the routine's runs.";
      await sleep(pause, undefined, { signal });
    }
  } catch (error) {
    return { cause: causeOf(error) };
  } finally {
    clearTimeout(timer);
    deadline.abort();
  }
}

/** A read that hangs would use up all the time, and one that is only slow may still answer. So a second joins it. */
function hedged<T>(read: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout;
  return new Promise<T>((resolve, reject) => {
    read().then(resolve, reject);
    timer = setTimeout(() => read().then(resolve, () => {}), SECOND_READ_MS);
  }).finally(() => clearTimeout(timer));
}
