// Turns the REST API's records of a run into ours. Their error text can hold tool output, so only a category leaves here.
import { MINUTE_MS } from "../../base/time.js";
import { adviceFor, isSkipReason, parseEnding, UNAVAILABLE_CODE } from "../../model/ending.js";
import { ABANDONED_MS, type Outcome } from "../../model/outcome.js";
import type { Execution, Turn } from "./records.js";

/** A turn may take this long to show in the queue. */
const TURN_APPEARS_MS = 5 * MINUTE_MS;

const CATEGORIES: [RegExp, string][] = [
  [new RegExp(UNAVAILABLE_CODE), "The endpoint could not start the turn. Check its run store."],
  [
    /invalid-signature|\b(?:HTTP|status)\D{0,8}401\b/i,
    "The endpoint refused Tilde's signature. Check the webhook signing key.",
  ],
  [
    /ECONNREFUSED|ENOTFOUND|error sending request|connection (?:refused|failed|reset)/i,
    "A connection failed. Check that the agent's endpoint is up.",
  ],
  [/\b(?:HTTP|status)\D{0,8}[45]\d\d\b/i, "A request was answered with an HTTP error. The session has the detail."],
];

function classify(errorText: string): Outcome {
  const ending = parseEnding(errorText);
  if (ending)
    return {
      status: ending.status,
      error: adviceFor(ending.status, ending.reason),
      ...(isSkipReason(ending.reason) && { skipped: ending.reason }),
    };
  return {
    status: "failed",
    error: CATEGORIES.find(([pattern]) => pattern.test(errorText))?.[1] ?? adviceFor("failed"),
  };
}

/** How a session's firing went, unless a continuation then failed. A person's chat in the session changes nothing. */
export function outcomeOfTurns(turns: Turn[]): Outcome | undefined {
  let [turn] = turns;
  let hasChatted = false;
  for (const later of turns.slice(1)) {
    hasChatted ||= later.kind === "chat";
    const hasFailed = later.status === "failed" || later.errorText !== undefined;
    const isRetry = later.kind === "firing" && turn?.errorText?.includes(UNAVAILABLE_CODE);
    const endsRun = parseEnding(later.errorText ?? "") || (later.kind === "continuation" && hasFailed && !hasChatted);
    if (isRetry || (endsRun && !turn?.errorText)) turn = later;
  }
  if (!turn) return undefined;
  const turnId = turn.id;
  if (turn.status === "pending" || turn.status === "running") return { status: "running", turnId };
  if (turn.status === "cancelled" && !parseEnding(turn.errorText ?? ""))
    return { status: "cancelled", error: adviceFor("cancelled"), turnId };
  return turn.status === "completed" && !turn.errorText
    ? { status: "completed", turnId }
    : { ...classify(turn.errorText ?? ""), turnId };
}

/** An execution may complete at hand-off, so only the agent's turn can show a success. */
export function outcomeOf(execution: Execution, turns: Turn[], now: Date): Outcome {
  const age = now.getTime() - execution.startedAt.getTime();
  const outcome = outcomeOfTurns(turns);
  if (outcome && outcome.status !== "running" && outcome.status !== "completed") return outcome;
  if (execution.errorText) return { ...outcome, ...classify(execution.errorText) };
  if (outcome?.status === "completed") return outcome;
  if (!outcome && execution.completedAt && age > TURN_APPEARS_MS) {
    return execution.sessionId
      ? { status: "unknown" }
      : { status: "failed", error: "Tilde ended it without opening a session." };
  }
  if (age <= ABANDONED_MS) return { ...outcome, status: "running" };
  return { ...outcome, status: "failed", error: "It never finished. Check that the agent's endpoint is up." };
}
