import { setTimeout } from "node:timers/promises";
import { SchedulerError } from "./error.js";

export interface Timing {
  /** For one request. Default: 15 seconds. */
  timeoutMs?: number;
  /** The first pause between tries, which then doubles. Default: 150 ms. */
  backoffMs?: number;
  /** Told of each request of a read or of a run by hand, before it is sent. Tries of one request count from 1. */
  onTry?(tryNumber: number, signal?: AbortSignal): void;
}

export const BACKOFF_MS = 150;
const TRIES = 5;
/** Asked to wait longer than this, a deploy fails and says so, since it would seem to hang. */
const LONGEST_WAIT_MS = 60_000;

/** The wait that a reply asks for. */
export function retryAfterMsOf(headers: Headers): number {
  const text = headers.get("retry-after") ?? "";
  return (/^[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now()) || 0;
}

/** Whether a try that failed may be followed by another. Tries count from 1. */
export function hasTriesLeft({ retryAfterMs }: SchedulerError, tryNumber: number): boolean {
  return tryNumber < TRIES && retryAfterMs <= LONGEST_WAIT_MS;
}

/** Waits at least as long as Tilde asked. The pause is spread out, so that many callers do not come back together. */
export async function pauseAfter(
  { retryAfterMs }: SchedulerError,
  tryNumber: number,
  { backoffMs = BACKOFF_MS }: Timing,
  signal?: AbortSignal,
): Promise<void> {
  await pause(Math.max(0, retryAfterMs) + backoffMs * 2 ** (tryNumber - 1) * (1 + Math.random()), signal);
}

/** Rejects with the signal's own reason. */
export async function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** Tries again after a transient failure. */
export async function withRetries<T>(
  attempt: (tryNumber: number) => Promise<T>,
  timing: Timing,
  signal?: AbortSignal,
): Promise<T> {
  for (let tryNumber = 1; ; tryNumber++) {
    signal?.throwIfAborted();
    timing.onTry?.(tryNumber, signal);
    try {
      return await attempt(tryNumber);
    } catch (error) {
      if (!(error instanceof SchedulerError && error.transient && hasTriesLeft(error, tryNumber))) throw error;
      await pauseAfter(error, tryNumber, timing, signal);
    }
  }
}
