import type { Firing } from "../cadence/cadence.js";
import { CLOCK_FAULT_CODE } from "../model/ending.js";
import type { Outcome } from "../model/outcome.js";
import type { RunRecord } from "../scheduler/scheduler.js";

export interface Run extends Omit<Outcome, "mayContinue"> {
  trigger: RunRecord["trigger"];
  /** Null for a tick that Tilde never fired. */
  startedAt: string | null;
  /** Leads to the detail in Tilde, and to the agent's log. */
  sessionId?: string;
  invocationId?: string;
}

/** The `reason` of a run whose record Tilde would not give. */
export const UNREADABLE = "unreadable";

const MISSED = {
  "not-fired": "Tilde never fired this tick. Check that the agent was enabled, and Tilde's own status.",
  "not-in-cover":
    "The cron that Tilde holds lacks this tick, as after an edit there or a change in the zone's rules. Deploy again.",
  "not-due":
    "The agent dropped this tick as not due, so its time zone data differs from this machine's. Update Node.js on both.",
};

const UNKNOWN = "Tilde handed it off, and keeps no record of how it ended. The session and the agent's log may tell.";

/** The reasons with which a firing fails before the agent could tell whether it is due. */
const NOT_ADMITTED = [
  ...["unreachable", "no-session", "never-finished", "signature", CLOCK_FAULT_CODE],
  ...["unavailable", "not-a-run", "unknown-routine"],
];

/** Whether nothing shows that the agent took the firing up. */
export function isLost({ status, reason = "", turnId }: Outcome): boolean {
  return status === "missed" || (status === "unknown" && !turnId) || NOT_ADMITTED.includes(reason);
}

/** `firing` is worked out from the record's start. The run's own word on its tick beats it. */
export function runOf(record: RunRecord, firing: Firing | undefined, outcome: Outcome): Run {
  const isTaken = !isLost(outcome) && outcome.skipped !== "not-due";
  const tick = (isTaken && firing?.catchesUp) || firing?.time;
  const { trigger, startedAt, sessionId, invocationId } = record;
  const { status, mayContinue: _, ...detail } = outcome;
  return {
    status,
    trigger,
    startedAt: startedAt.toISOString(),
    ...(tick && { scheduledAt: tick.toISOString() }),
    ...(sessionId && { sessionId }),
    ...(invocationId && { invocationId }),
    ...(status === "unknown" && { error: UNKNOWN }),
    ...detail,
  };
}

export function missedRun(tick: Date, reason: keyof typeof MISSED): Run {
  const scheduledAt = tick.toISOString();
  return { status: "missed", trigger: "schedule", startedAt: null, scheduledAt, reason, error: MISSED[reason] };
}

/** A due tick that the agent took for a spare. */
export function droppedRun({ skipped: _, ...run }: Run): Run {
  return { ...run, status: "missed", reason: "not-due", error: MISSED["not-due"] };
}

/** When a run took place. A late firing can bear a time from before the tick that it ran for. */
export function timeOf({ startedAt, scheduledAt }: Run): number {
  return Math.max(...[startedAt, scheduledAt].map((time) => (time ? Date.parse(time) : 0)));
}
