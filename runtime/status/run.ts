// Turns Tilde's records of a run into ours. Their error text can hold tool output, so only a category leaves here.

import { HOUR_MS, MINUTE_MS } from "../base/time.js";
import { scheduledTick } from "../cadence/ticks.js";
import {
  adviceFor,
  isSkipReason,
  parseEnding,
  type SkipReason,
  type TerminalStatus,
  UNAVAILABLE_CODE,
} from "../model/ending.js";
import type { CallOptions, Execution, RemoteRoutine, RestClient, Turn } from "../tilde/rest/records.js";

/** `unknown`: Tilde handed the run off, and keeps no record of the agent's turn. */
export type RunStatus = TerminalStatus | "running" | "missed" | "unknown";

export interface RunOutcome {
  status: RunStatus;
  turnId?: string;
  /** What went wrong and what to do, in our own words. */
  error?: string;
  skipped?: SkipReason;
}

export interface Run extends RunOutcome {
  trigger: "schedule" | "manual";
  /** Null for a tick that was missed. */
  startedAt: string | null;
  scheduledAt?: string;
  /** Leads to the detail in Tilde, and to the endpoint's log. */
  sessionId?: string;
  invocationId?: string;
}

/** A turn may take this long to show in the queue. */
const TURN_APPEARS_MS = 5 * MINUTE_MS;
/** Far past any time-out that Tilde allows a turn. */
export const ABANDONED_MS = HOUR_MS;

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

export function isFailure({ status }: RunOutcome): boolean {
  return status === "failed" || status === "timed-out" || status === "needs-interaction";
}

function classify(errorText: string): RunOutcome {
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
export function outcomeOfTurns(turns: Turn[]): RunOutcome | undefined {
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
export function outcomeOf(execution: Execution, turns: Turn[], now: Date): RunOutcome {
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

export async function readRun(
  scheduler: RestClient,
  remote: RemoteRoutine,
  execution: Execution,
  now: Date,
  call: CallOptions,
): Promise<Run> {
  const { id, sessionId, startedAt, triggerId } = execution;
  const { status, ...detail } = outcomeOf(execution, sessionId ? await scheduler.listTurns(sessionId, call) : [], now);
  const scheduledAt = tickOf(remote, execution)?.toISOString();
  return {
    status,
    trigger: triggerId ? "schedule" : "manual",
    startedAt: startedAt.toISOString(),
    ...(scheduledAt && { scheduledAt }),
    ...(sessionId && { sessionId }),
    invocationId: id,
    ...detail,
  };
}

/** The tick that an execution stands for. One from before the last change may have had another cron. */
export function tickOf({ triggers, updatedAt }: RemoteRoutine, { triggerId, startedAt }: Execution): Date | undefined {
  const cron = triggerId && triggers.find(({ id }) => id === triggerId)?.cron;
  const tick = cron ? scheduledTick(cron, startedAt) : undefined;
  return tick && (startedAt >= updatedAt || startedAt.getTime() - tick.getTime() < MINUTE_MS) ? tick : undefined;
}
