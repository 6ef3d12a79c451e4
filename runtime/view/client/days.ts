import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../base/time.js";
import type { Row, Series } from "../protocol.js";

/** One of the reader's days. */
export interface Day {
  start: number;
  /** Runs in each of the clock's 24 hours. */
  hours: number[];
  /** In the order of their first runs. */
  routines: { row: Row; ticks: number[] }[];
}

/** The next seven times 24 hours, by the reader's days. */
export function daysOf(rows: Row[], weeks: Series[][], now: number): Day[] {
  const end = now + 7 * DAY_MS;
  const days: Day[] = [];
  for (let start = new Date(now).setHours(0, 0, 0, 0); start < end; ) {
    const stop = new Date(start + 1.5 * DAY_MS).setHours(0, 0, 0, 0);
    const hours: number[] = Array(24).fill(0);
    // When the clocks change, the hours since midnight are not the clock's.
    const onClock = Array.from({ length: 25 }, (_, passed) => new Date(start + passed * HOUR_MS).getHours());
    const ticksOf = weeks.map((week) => ticksBetween(week, Math.max(start, now + 1), Math.min(stop, end + 1)));
    const routines = rows
      .map((row) => ({ row, ticks: ticksOf[row.week ?? -1] ?? [] }))
      .filter(({ ticks }) => ticks.length > 0)
      .sort((a, b) => (a.ticks[0] as number) - (b.ticks[0] as number));
    for (const { ticks } of routines)
      for (const tick of ticks) (hours[onClock[Math.floor((tick - start) / HOUR_MS)] ?? 23] as number)++;
    days.push({ start, hours, routines });
    start = stop;
  }
  return days;
}

function ticksBetween(week: Series[], from: number, to: number): number[] {
  const ticks: number[] = [];
  for (const [first, step, count] of week) {
    for (let index = 0; index < count; index++) {
      const tick = (first + index * step) * MINUTE_MS;
      if (tick >= to) return ticks;
      if (tick >= from) ticks.push(tick);
    }
  }
  return ticks;
}
