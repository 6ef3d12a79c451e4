import { cadenceOf } from "./cadence.js";
import type { Cron } from "./parse.js";

const utc = (cron: string) => cadenceOf({ cron, timezone: "UTC" });

export const ticksAfter = (cron: string, time: Date, count: number): Date[] => utc(cron).ticksAfter(time, count);
export const nextTick = (cron: string, time: Date): Date => utc(cron).next(time);
export const lastTick = (cron: string, time: Date): Date => utc(cron).previous(time);
export const isTick = (cron: string, time: Date): boolean => utc(cron).isDue(time);
export const scheduledTick = (cron: string, startedAt: Date): Date => utc(cron).firingOf(startedAt).time;
export const graceMs = (cron: string, tick: Date): number => utc(cron).graceMs(tick);

export function firesInHour({ canonical }: Cron, hour: Date): boolean {
  return utc(canonical).ticksBetween(hour, new Date(hour.getTime() + 3_600_000)).length > 0;
}
