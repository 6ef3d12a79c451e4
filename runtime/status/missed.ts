import { MINUTE_MS } from "../base/time.js";
import { deployedCadence, sinceOf } from "../scheduler/deployed.js";
import type { Deployed, RunRecord } from "../scheduler/scheduler.js";
import { tickOf } from "./run.js";

/** A tick younger than this may still fire. */
const PATIENCE_MS = 5 * MINUTE_MS;

/**
 * Of the latest `count` ticks since the cadence took effect, those that never fired, newest first. Nothing is said of
 * the time before the oldest run, since Tilde may have dropped its records.
 */
export function missedTicks(routine: Deployed, runs: RunRecord[], now: Date, count: number): Date[] {
  const cadence = deployedCadence(routine);
  if (!routine.enabled || !cadence) return [];
  const history = runs.at(-1)?.startedAt ?? routine.lastFiredAt;
  const floor = Math.max(sinceOf(routine).getTime(), history?.getTime() ?? 0);
  const fired = new Set(runs.map((run) => tickOf(routine, run)?.getTime()));
  const missed: Date[] = [];
  for (let time = now.getTime() - PATIENCE_MS, seen = 0; seen < count && time > floor; seen++) {
    const tick = cadence.previous(new Date(time));
    if (tick.getTime() <= floor) break;
    if (!fired.has(tick.getTime())) missed.push(tick);
    time = tick.getTime() - 1;
  }
  return missed;
}
