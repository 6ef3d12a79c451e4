// Sorts the days of many years into a few groups, within each of which a cron ticks at the same UTC times.

import { memo } from "../base/memo.js";
import { DAY_MS, floorTo } from "../base/time.js";
import { type CalendarDay, calendarDay, isDueOn } from "./calendar.js";
import type { Cron } from "./parse.js";
import { MAX_SHIFT_MS } from "./spans.js";
import type { Zone } from "./zone.js";

// Fixed, so that a cover does not depend on the date. These years hold each of the 14 calendars that a year can have, and
// all the clock changes that the zone data lists one by one, as it does for Ramadan in Morocco until 2087.
const [FIRST_YEAR, END_YEAR] = [2027, 2100];
const START = Date.UTC(FIRST_YEAR, 0);
const DAYS = (Date.UTC(END_YEAR, 0) - START) / DAY_MS;
/** The calendar repeats every 28 years, until 2100 leaves out its leap day. */
const CYCLE_DAYS = 28 * 365.25;
export const SURVEY_MONTHS = (END_YEAR - FIRST_YEAR) * 12;

export interface DayGroup {
  /** The start of one of its UTC days. */
  sample: number;
  size: number;
  /** The values that its days have, each as a set of bits. */
  months: number;
  days: number;
  weekdays: number;
}

let calendar: CalendarDay[] | undefined;
const dueDays = memo<string, Uint8Array>(256);
const dueCounts = memo<string, number>(4096);
const clocks = memo<string, Uint16Array>(64);
const groups = memo<string, DayGroup[]>(4096);

/** Every surveyed day, and one more at each end. */
function surveyedDays(): CalendarDay[] {
  calendar ??= Array.from({ length: DAYS + 2 }, (_, index) => calendarDay(START + (index - 1) * DAY_MS));
  return calendar;
}

function dayFields(cron: Cron): string {
  return cron.canonical.split(" ").slice(2).join(" ");
}

function dueDaysOf(cron: Cron): Uint8Array {
  return dueDays(dayFields(cron), () => {
    const all = surveyedDays();
    const due = new Uint8Array(all.length);
    for (let index = 0; index < CYCLE_DAYS; index++) due[index] = Number(isDueOn(cron, all[index] as CalendarDay));
    for (let start = CYCLE_DAYS; start < due.length; start += CYCLE_DAYS) due.copyWithin(start, 0, CYCLE_DAYS);
    return due;
  });
}

/** How often a cron fires in the surveyed years, when it is read in UTC. */
export function countFirings(cron: Cron): number {
  const days = dueCounts(dayFields(cron), () =>
    dueDaysOf(cron)
      .subarray(1, -1)
      .reduce((sum, due) => sum + due, 0),
  );
  return days * cron.hours.length * cron.minutes.length;
}

/** A number for each UTC day, which two days share if the zone's clocks do the same on both. */
function clocksOf(zone: Zone): Uint16Array {
  return clocks(zone.name, () => {
    const ids = new Map<string, number>();
    const idOf = (key: string): number => ids.get(key) ?? ids.set(key, ids.size).size - 1;
    const byDay = new Uint16Array(DAYS).fill(idOf(`${zone.offsetAt(START)}`));
    for (const { at, before, after } of zone.changesBetween(START, START + DAYS * DAY_MS)) {
      const index = (floorTo(at, DAY_MS) - START) / DAY_MS;
      byDay.fill(idOf(`${after}`), index);
      // What a change skips or repeats can reach into the next day.
      for (let later = 0; later <= MAX_SHIFT_MS / DAY_MS; later++) {
        byDay.fill(idOf(`${before} ${after} ${at % DAY_MS} ${later}`), index + later, index + later + 1);
      }
    }
    return byDay;
  });
}

/** A UTC day's ticks follow from the zone's clocks, and from which of the three nearest dates the cron is due on. */
export function dayGroups(cron: Cron, zone: Zone): DayGroup[] {
  return groups(`${zone.name} ${dayFields(cron)}`, () => {
    const [all, due, clock] = [surveyedDays(), dueDaysOf(cron), clocksOf(zone)];
    const found: DayGroup[] = [];
    for (let index = 0; index < DAYS; index++) {
      const near = (due[index] as number) | ((due[index + 1] as number) << 1) | ((due[index + 2] as number) << 2);
      if (near === 0) continue;
      const key = (clock[index] as number) * 8 + near;
      found[key] ??= { sample: START + index * DAY_MS, size: 0, months: 0, days: 0, weekdays: 0 };
      const group = found[key];
      const { month, day, weekday } = all[index + 1] as CalendarDay;
      group.size++;
      group.months |= 1 << month;
      group.days |= 1 << day;
      group.weekdays |= 1 << weekday;
    }
    return Object.values(found);
  });
}
