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

/** `tick` is the one worked out from the record's start. The run's own word beats it. */
export function runOf(record: RunRecord, tick: Date | undefined, outcome: Outcome): Run {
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
