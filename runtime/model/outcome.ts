import { HOUR_MS } from "../base/time.js";
import type { SkipReason, TerminalStatus } from "./ending.js";

/** `unknown`: Tilde handed the run off, and has no record of how it ended. */
export type RunStatus = TerminalStatus | "running" | "missed" | "unknown";

/** Where a run stands, as read from Tilde. It holds ids and our own words only. */
export interface Outcome {
  status: RunStatus;
  turnId?: string;
  /** What went wrong and what to do. */
  error?: string;
  skipped?: SkipReason;
  /** The code for why it failed or was skipped, as `onFinish` got it. */
  reason?: string;
  /** The tick that the run itself said it was for, in ISO 8601. */
  scheduledAt?: string;
}

/** Far past any time-out that the REST API allows a turn. */
export const ABANDONED_MS = HOUR_MS;

export function isFailure({ status }: Pick<Outcome, "status">): boolean {
  return status === "failed" || status === "timed-out" || status === "needs-interaction";
}
