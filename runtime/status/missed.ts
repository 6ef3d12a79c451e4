import { MINUTE_MS } from "../base/time.js";
import { lastTick } from "../cadence/ticks.js";
import type { Execution, RemoteRoutine } from "../tilde/rest/records.js";
import { tickOf } from "./run.js";

/** A tick younger than this may still fire. */
const PATIENCE_MS = 5 * MINUTE_MS;

/**
 * Of the latest `count` ticks since the routine's last change, those that never fired, newest first. Nothing is said of
 * the time before the oldest execution, since Tilde may have dropped its records.
 */
export function missedTicks(remote: RemoteRoutine, executions: Execution[], now: Date, count: number): Date[] {
  const cron = remote.triggers.find((trigger) => trigger.enabled && trigger.cron)?.cron;
  if (!remote.enabled || !cron) return [];
  const history = executions.at(-1)?.startedAt ?? remote.lastRunAt;
  const floor = Math.max(remote.updatedAt.getTime(), history?.getTime() ?? 0);
  const missed: Date[] = [];
  for (let time = now.getTime() - PATIENCE_MS, seen = 0; seen < count && time > floor; seen++) {
    const tick = lastTick(cron, new Date(time));
    if (tick.getTime() <= floor) break;
    // Only a run that started about then, or later, can be this tick's.
    const candidates = executions.filter(({ startedAt }) => startedAt.getTime() > tick.getTime() - MINUTE_MS).reverse();
    const first = candidates.find((execution) => (tickOf(remote, execution) ?? 0) >= tick);
    if (!first || tickOf(remote, first)?.getTime() !== tick.getTime()) missed.push(tick);
    time = tick.getTime() - 1;
  }
  return missed;
}
