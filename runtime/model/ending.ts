// What a run and the status reader must agree on, since Tilde's record is all that passes between them.

/** How a run ended in the agent. */
export type TerminalStatus = "completed" | "failed" | "timed-out" | "cancelled" | "needs-interaction" | "skipped";

/** In the body of a 503: the turn did not start, and may be delivered again. */
export const UNAVAILABLE_CODE = "routine-unavailable";

/** In the body of a 401: the signature was right, and its time was not. */
export const CLOCK_FAULT_CODE = "clock-fault";

const SKIPS = {
  "duplicate-tick": "Another run had this tick already, so there is nothing to do.",
  disabled: "The routine was switched off before this run began.",
  late: "It arrived too long after its tick. Run it now if it is still wanted.",
  overlap: "An earlier run was still going. Give the routine less to do or a slower cron, or set overlap to allow.",
  declined: "The agent found that there was nothing to do this time.",
  "not-due": "Tilde fired at a time when the routine is not due, so there is nothing to do.",
};

const FAILURES = {
  threw: "The agent's handler threw an error. Its log and the session have the detail.",
  error: "The agent's answer held an error. Its log and the session have the detail.",
  length: "The model reached its token limit. Raise the limit, or ask for less.",
  "tool-calls":
    "The model stopped on a tool call. Raise the step limit, or call reportOutcome if that tool finishes the work.",
  "content-filter": "The model's provider filtered the answer. Reword the prompt.",
  interrupted: "The model was interrupted before it finished.",
  other: "The model stopped without saying that it had finished. Check its provider.",
  "tools-failed": "Tools were called, and none succeeded. The session has their errors.",
  empty: "The agent's answer was empty.",
  "cut-off": "The agent's answer stopped before its end.",
  "not-a-stream": "The handler did not answer with a UI message stream, so nothing shows that the work was done.",
  "http-error": "The handler answered with an HTTP error. Its log has the status.",
  reported: "The agent reported that it could not do the work. The session has the detail.",
  abandoned: "The agent's process stopped in mid-run. Check what was done, and run it now if it is still wanted.",
  unavailable: "The run could not start. The agent's log has the cause, which may be its run store.",
  "unknown-routine":
    "The marker names no routine that is deployed for this agent, or its Node.js lacks the time zone, so nothing ran.",
  "not-a-run": "The message holds a routine's marker, but is not one of that routine's runs, so nothing ran.",
};

const STATUSES: Record<TerminalStatus, string> = {
  completed: "The run did its work.",
  failed: "The agent failed. Its log and the session have the detail.",
  "timed-out": "The agent did not finish in time. Give the routine less to do, or split it.",
  cancelled: "The turn was cancelled before it finished.",
  "needs-interaction":
    "It needed a person, and a routine never waits for one. Do that step in a chat, or let the tool work without approval.",
  skipped: "The endpoint skipped it.",
};

export type SkipReason = keyof typeof SKIPS;
export type FailureReason = keyof typeof FAILURES;
export type Reason = SkipReason | FailureReason;

const REASONS: Record<Reason, string> = { ...SKIPS, ...FAILURES };

export interface Ending {
  status: TerminalStatus;
  /** Why it failed or was skipped. A failure that release 0.1.0 wrote has none. */
  reason?: Reason | undefined;
  /** The tick that the run was for, in ISO 8601. */
  scheduledAt?: string | undefined;
}

export function isSkipReason(reason: string | undefined): reason is SkipReason {
  return reason !== undefined && Object.hasOwn(SKIPS, reason);
}

/** What a model's reason for finishing says of the work. */
export function endingOfFinish(finishReason: unknown): Ending {
  if ((finishReason ?? "stop") === "stop") return { status: "completed" };
  const known = (["length", "tool-calls", "content-filter", "interrupted", "error"] as const).find(
    (reason) => reason === finishReason,
  );
  return { status: "failed", reason: known ?? "other" };
}

/** What happened and what to do, in our own words. */
export function adviceFor(status: TerminalStatus, reason?: Reason): string {
  return reason ? REASONS[reason] : STATUSES[status];
}

/** The line that Tilde keeps for a run. All but the advice is a stored format. */
export function endingText({ status, reason, scheduledAt }: Ending): string {
  const tick = scheduledAt ? ` [tick ${scheduledAt}]` : "";
  return `routine-${status}${reason ? ` (${reason})` : ""}: ${adviceFor(status, reason)}${tick}`;
}

const CODE = String.raw`routine-(${Object.keys(STATUSES).join("|")})\b(?: \(([a-z-]{1,40})\))?`;
const TICK = String.raw` \[tick (\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)\]`;
const IN_AN_ERROR = new RegExp(String.raw`\b(?!routine-completed)${CODE}(?:: [^[\n]{0,300}${TICK})?`);
const WHOLE_LINE = new RegExp(String.raw`^${CODE}: [^[\n]{0,300}(?:${TICK})?$`);

/** Undoes `endingText`, wherever Tilde put it in the text of an error. An error never proves `completed`. */
export function parseEnding(errorText: string): Ending | undefined {
  return endingOf(IN_AN_ERROR.exec(errorText));
}

/** Undoes `endingText` for text that is one ending and nothing else, so that a mention of one does not count. */
export function parseEndingLine(text: string): Ending | undefined {
  return endingOf(WHOLE_LINE.exec(text.trim()));
}

function endingOf(match: RegExpExecArray | null): Ending | undefined {
  if (!match) return undefined;
  const [, status, reason = "", scheduledAt] = match;
  return {
    status: status as TerminalStatus,
    // A later release may have reasons that this one lacks.
    ...(Object.hasOwn(REASONS, reason) && { reason: reason as Reason }),
    ...(scheduledAt && !Number.isNaN(Date.parse(scheduledAt)) && { scheduledAt }),
  };
}
