// Turns the REST API's records of a run into ours. Their error text can hold tool output, so only a category leaves here.
import { MINUTE_MS } from "../../base/time.js";
import { adviceFor, CLOCK_FAULT_CODE, isSkipReason, parseEnding, UNAVAILABLE_CODE } from "../../model/ending.js";
import { ABANDONED_MS, type Outcome } from "../../model/outcome.js";
import type { Execution, Turn } from "./records.js";
import { decidingTurn, turnsOf } from "./turns.js";

/** A turn may take this long to show in the queue. */
const TURN_APPEARS_MS = 5 * MINUTE_MS;

/** For an error that holds no ending of ours. The first that fits applies. */
const CATEGORIES: [pattern: RegExp, reason: string, advice: string][] = [
  [
    new RegExp(UNAVAILABLE_CODE),
    "unavailable",
    "The endpoint could not start the turn. Check its run store, and that its key can read routines.",
  ],
  [
    new RegExp(CLOCK_FAULT_CODE),
    CLOCK_FAULT_CODE,
    "The endpoint refused Tilde's request, as the agent's clock is more than five minutes off. Set that clock.",
  ],
  [
    /invalid-signature|\b(?:HTTP|status)\D{0,8}401\b/i,
    "signature",
    "The endpoint refused Tilde's signature. Check the webhook signing key.",
  ],
  [
    /ECONNREFUSED|ENOTFOUND|error sending request|connection (?:refused|failed|reset)|\b(?:HTTP|status)\D{0,8}50[234]\b/i,
    "unreachable",
    "The request did not get through. Check that the agent's endpoint is up.",
  ],
  [
    /\b(?:HTTP|status)\D{0,8}[45]\d\d\b/i,
    "http-error",
    "A request was answered with an HTTP error. The session has the detail.",
  ],
];

/** Tilde's agent template asks to go on after an abort, a model's error or a limit, and Tilde redelivers after a 503. */
const CONTINUED = ["error", "length", "tool-calls", "interrupted", "other", "cut-off", "unavailable"];

function classify(errorText: string): Outcome {
  const ending = parseEnding(errorText);
  if (!ending) {
    const [, reason = "error", error = adviceFor("failed")] =
      CATEGORIES.find(([pattern]) => pattern.test(errorText)) ?? [];
    return { status: "failed", reason, error };
  }
  const { status, reason, scheduledAt } = ending;
  return {
    status,
    error: adviceFor(status, reason),
    ...(reason && { reason }),
    ...(isSkipReason(reason) && { skipped: reason }),
    ...(scheduledAt && { scheduledAt }),
  };
}

function endingOfTurn({ status, errorText }: Turn): Outcome {
  if (status === "pending" || status === "running") return { status: "running" };
  if (status === "cancelled" && !parseEnding(errorText ?? "")) return { status, error: adviceFor(status) };
  return status === "completed" && !errorText ? { status } : classify(errorText ?? "");
}

export function outcomeOfTurn(turn: Turn): Outcome {
  const ending = endingOfTurn(turn);
  const { status, reason = "" } = ending;
  const mayContinue = status === "timed-out" || status === "cancelled" || CONTINUED.includes(reason);
  return { ...ending, turnId: turn.id, ...(mayContinue && { mayContinue }) };
}

/** An execution may complete at hand-off, so only the agent's turn can show a success. */
export function outcomeOf(execution: Execution, session: Turn[], now: Date): Outcome {
  const turns = turnsOf(execution, session);
  const turn = decidingTurn(turns);
  const outcome = turn && outcomeOfTurn(turn);
  if (outcome && outcome.status !== "running" && outcome.status !== "completed") return outcome;
  // An execution's error is that of its first turn, which a later one may have put right.
  const later = turn === turns[0] ? undefined : turn;
  if (execution.errorText && !later) return { ...outcome, ...classify(execution.errorText) };
  if (outcome?.status === "completed") return outcome;
  const age = now.getTime() - (later?.createdAt ?? execution.startedAt).getTime();
  if (!outcome && execution.completedAt && age > TURN_APPEARS_MS) {
    return execution.sessionId
      ? { status: "unknown" }
      : { status: "failed", reason: "no-session", error: "Tilde ended it without opening a session." };
  }
  if (age <= ABANDONED_MS) return { ...outcome, status: "running" };
  const error = "It never finished. Check that the agent's endpoint is up.";
  return { ...outcome, status: "failed", reason: "never-finished", error };
}
