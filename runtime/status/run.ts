import type { Outcome } from "../model/outcome.js";
import { deployedCadence, sinceOf } from "../scheduler/deployed.js";
import type { CallOptions, Deployed, RunRecord, Scheduler } from "../scheduler/scheduler.js";

export interface Run extends Outcome {
  trigger: RunRecord["trigger"];
  /** Null for a tick that was missed. */
  startedAt: string | null;
  /** Leads to the detail in Tilde, and to the agent's log. */
  sessionId?: string;
  invocationId?: string;
}

export async function readRun(
  scheduler: Scheduler,
  routine: Deployed,
  record: RunRecord,
  options: CallOptions & { now: Date },
): Promise<Run> {
  const { trigger, startedAt, sessionId, invocationId } = record;
  const { status, ...detail } = await scheduler.readRun(routine, record, options);
  const scheduledAt = tickOf(routine, record)?.toISOString();
  return {
    status,
    trigger,
    startedAt: startedAt.toISOString(),
    ...(scheduledAt && { scheduledAt }),
    ...(sessionId && { sessionId }),
    ...(invocationId && { invocationId }),
    ...detail,
  };
}

/** The tick that a run stands for. */
export function tickOf(routine: Deployed, { trigger, startedAt }: RunRecord): Date | undefined {
  return trigger === "schedule" ? deployedCadence(routine)?.firingOf(startedAt, sinceOf(routine)).time : undefined;
}
