// Which days a cron is due on. cron-parser searches for one tick; this tests many days, a thousand times as fast.

import { DAY_MS } from "../base/time.js";
import { LAST } from "./fields.js";
import type { Cron } from "./parse.js";

export interface CalendarDay {
  month: number;
  day: number;
  weekday: number;
  monthLength: number;
}

/** The day that holds a wall time. */
export function calendarDay(wall: number): CalendarDay {
  const date = new Date(wall);
  const month = date.getUTCMonth() + 1;
  const monthLength = (Date.UTC(date.getUTCFullYear(), month) - Date.UTC(date.getUTCFullYear(), month - 1)) / DAY_MS;
  return { month, day: date.getUTCDate(), weekday: date.getUTCDay(), monthLength };
}

export function isDueOn(cron: Cron, { month, day, weekday, monthLength }: CalendarDay): boolean {
  return (
    cron.months.includes(month) &&
    (cron.days.includes(day) || (cron.hasLastDay && day === monthLength)) &&
    (cron.weekdays.includes(weekday) ||
      cron.nthWeekdays.some(
        (each) =>
          each.weekday === weekday && (each.nth === LAST ? day + 7 > monthLength : each.nth === Math.ceil(day / 7)),
      ))
  );
}
