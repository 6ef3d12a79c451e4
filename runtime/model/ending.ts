// What the endpoint and the status reader must agree on, since Tilde's record is all that passes between them.

/** How a run ended at the endpoint. */
export type TerminalStatus = "completed" | "failed" | "timed-out" | "cancelled" | "needs-interaction" | "skipped";

export type SkipReason = "duplicate-tick" | "disabled" | "late";

/** In the body of a 503: the turn did not start, and may be delivered again. */
export const UNAVAILABLE_CODE = "routine-unavailable";

const ADVICE = {
  "duplicate-tick": "Another run had this tick already, so there is nothing to do.",
  disabled: "The routine was switched off before this run began.",
  late: "It arrived too long after its tick. Run it now if it is still wanted.",
  "timed-out": "The agent did not finish in time. Give the routine less to do, or split it.",
  "needs-interaction":
    "It needed a person, and a routine never waits for one. Do that step in a chat, or let the tool work without approval.",
  cancelled: "The turn was cancelled before it finished.",
  failed: "The agent failed. Its log and the session have the detail.",
};

export type Ending = Exclude<TerminalStatus, "completed">;

/** What happened and what to do, in our own words. */
export function adviceFor(status: Ending, skipped?: SkipReason): string {
  return status === "skipped" ? (skipped ? ADVICE[skipped] : "The endpoint skipped it.") : ADVICE[status];
}

/** For the stream's `error` chunk, which Tilde keeps as the turn's error. The code that opens it is a stored format. */
export function endingText(status: Ending, skipped?: SkipReason): string {
  return `routine-${status}${skipped ? ` (${skipped})` : ""}: ${adviceFor(status, skipped)}`;
}

/** Undoes `endingText`, wherever Tilde put it in a longer message. */
export function parseEnding(text: string): { status: Ending; skipped?: SkipReason } | undefined {
  const [, status, skipped] =
    /\broutine-(skipped|timed-out|needs-interaction|cancelled|failed)\b(?: \((duplicate-tick|disabled|late)\))?/.exec(
      text,
    ) ?? [];
  return status === undefined ? undefined : { status: status as Ending, skipped: skipped as SkipReason };
}
