import type { CronExpression } from "cron-parser";
import { MINUTE_MS } from "../base/time.js";
import { cronExpression } from "./expression.js";
import { type Cron, parseCron } from "./parse.js";

const CLOCK_SKEW_MS = 5000;

function cursor(cron: string, currentDate: Date): CronExpression {
  return cronExpression(parseCron(cron).canonical, currentDate);
}

/** The first `count` ticks strictly after `time`. */
export function ticksAfter(cron: string, time: Date, count: number): Date[] {
  const ticks = cursor(cron, time);
  return Array.from({ length: count }, () => ticks.next().toDate());
}

export function nextTick(cron: string, time: Date): Date {
  return cursor(cron, time).next().toDate();
}

/** The last tick at or before `time`. */
export function lastTick(cron: string, time: Date): Date {
  const nextMinute = new Date((Math.floor(time.getTime() / MINUTE_MS) + 1) * MINUTE_MS);
  return cursor(cron, nextMinute).prev().toDate();
}

export function firesInHour({ hours, days, months, weekdays }: Cron, time: Date): boolean {
  return (
    hours.includes(time.getUTCHours()) &&
    days.includes(time.getUTCDate()) &&
    months.includes(time.getUTCMonth() + 1) &&
    weekdays.includes(time.getUTCDay())
  );
}

/** Whether the cron fires in the minute of `time`. */
export function isTick(cron: string, time: Date): boolean {
  const parsed = parseCron(cron);
  return parsed.minutes.includes(time.getUTCMinutes()) && firesInHour(parsed, time);
}

/** The tick that a scheduled execution stands for. Tilde may record a start a few seconds ahead of its tick. */
export function scheduledTick(cron: string, startedAt: Date): Date {
  return lastTick(cron, new Date(startedAt.getTime() + CLOCK_SKEW_MS));
}

/** How long after its tick a run is still worth starting: five minutes, or half the gap to the next tick if longer. */
export function graceMs(cron: string, tick: Date): number {
  return Math.max(5 * MINUTE_MS, (nextTick(cron, tick).getTime() - tick.getTime()) / 2);
}
