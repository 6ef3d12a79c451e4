import { HOUR_MS } from "../base/time.js";
import type { SkipReason, TerminalStatus } from "./ending.js";

/** `unknown`: Tilde handed the run off, and has no record of how it ended. */
export type RunStatus = TerminalStatus | "running" | "missed" | "unknown";

/** Where a run stands, as read from Tilde. It holds ids and our own words only. */
export interface Outcome {
  status: RunStatus;
  /** Set once Tilde has a record of the agent's work. */
  turnId?: string;
  /** What went wrong and what to do. */
  error?: string;
  skipped?: SkipReason;
  /** The code for why it did not complete. Where the agent ended the run, it is the one that `onFinish` got. */
  reason?: string;
  /** The tick that the run itself said it was for, in ISO 8601. */
  scheduledAt?: string;
  /** It has ended, but Tilde may yet invoke it again, and that ending would replace this one. */
  mayContinue?: true;
}

/** Far past any time-out that the REST API allows a turn. */
export const ABANDONED_MS = HOUR_MS;

/** The run was wanted, and its work was not done. */
export function isFailure({ status, skipped }: Pick<Outcome, "status" | "skipped">): boolean {
  return ["failed", "timed-out", "cancelled", "needs-interaction"].includes(status) || skipped === "late";
}
