import { RoutineError } from "../../base/errors.js";
import { UNAVAILABLE_CODE } from "../../model/ending.js";
import type { SchedulerError } from "../../scheduler/error.js";

/** How long a delivery waits for Tilde to answer. */
export interface Patience {
  /** By `performance.now()`. */
  until: number;
  signal: AbortSignal;
}

export interface Inquiry {
  signal: AbortSignal;
  /** Hears of each request that was sent, and how it failed if it did. */
  onReply(error: SchedulerError | undefined): void;
}

/** Runs reads until patience ends, and calls off those that are left. */
export async function inquire<T>({ until, signal }: Patience, read: (inquiry: Inquiry) => Promise<T>): Promise<T> {
  const over = new AbortController();
  const end = (): void => over.abort();
  const timer = setTimeout(end, Math.max(until - performance.now(), 0));
  signal.addEventListener("abort", end);
  let cause = "Tilde did not answer in time.";
  try {
    signal.throwIfAborted();
    return await read({
      signal: over.signal,
      onReply(error) {
        cause = error?.message ?? cause;
      },
    });
  } catch (error) {
    if (error instanceof RoutineError) throw error;
    throw new RoutineError(UNAVAILABLE_CODE, signal.aborted ? "The request ended before Tilde confirmed it." : cause);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", end);
    end();
  }
}
