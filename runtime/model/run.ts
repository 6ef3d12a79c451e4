// What the endpoint and the status reader must agree on, since Tilde's record is all that passes between them.

/** How a run ended at the endpoint. */
export type TerminalStatus = "completed" | "failed" | "timed-out" | "cancelled" | "needs-interaction" | "skipped";

/** The stable code that opens the text of the stream's `error` chunk, which Tilde keeps as the turn's error. */
export const RUN_ERROR_CODES = {
  skipped: "routine-skipped",
  "timed-out": "routine-timed-out",
  "needs-interaction": "routine-needs-interaction",
  cancelled: "routine-cancelled",
  failed: "routine-failed",
} as const satisfies Partial<Record<TerminalStatus, string>>;

/** Follows the code of a skipped run, as in `routine-skipped (late): …`. */
export type SkipReason = "duplicate-tick" | "disabled" | "late";
