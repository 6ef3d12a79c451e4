import { setTimeout } from "node:timers/promises";
import pRetry from "p-retry";
import { SchedulerError } from "./error.js";

export interface Timing {
  /** For one request. Default: 15 seconds. */
  timeoutMs?: number;
  /** The first pause between tries, which then doubles. Default: 150 ms. */
  backoffMs?: number;
}

const TRIES = 5;
/** Asked to wait longer than this, a deploy fails and says so, since it would seem to hang. */
const LONGEST_WAIT_MS = 60_000;

/** Tries again after a transient failure, waiting at least as long as the scheduler asked. Tries count from 1. */
export function withRetries<T>(
  attempt: (tryNumber: number) => Promise<T>,
  { backoffMs = 150 }: Timing,
  signal?: AbortSignal,
): Promise<T> {
  return pRetry(attempt, {
    retries: TRIES - 1,
    minTimeout: backoffMs,
    randomize: true,
    ...(signal && { signal }),
    async shouldRetry({ error }) {
      if (!(error instanceof SchedulerError) || !error.transient || error.retryAfterMs > LONGEST_WAIT_MS) return false;
      if (error.retryAfterMs > 0) await setTimeout(error.retryAfterMs, undefined, { signal });
      return true;
    },
  });
}
