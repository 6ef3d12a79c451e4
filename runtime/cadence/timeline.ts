import { DAY_MS, floorTo, HOUR_MS, MINUTE_MS } from "../base/time.js";
import { calendarDay, isDueOn } from "./calendar.js";
import { HOUR } from "./fields.js";
import type { Cron } from "./parse.js";
import { MAX_SHIFT_MS, spansBetween } from "./spans.js";
import { type Direction, wallSearch } from "./wall.js";
import type { Zone } from "./zone.js";

/** A search looks this far by itself, since a call of cron-parser costs ten times as much. */
const WIDEST_MS = 9 * DAY_MS;

/** The ticks of a cron in a zone, in milliseconds. */
export class Timeline {
  readonly cron: Cron;
  readonly zone: Zone;
  #search: ReturnType<typeof wallSearch> | undefined;

  constructor(cron: Cron, zone: Zone) {
    this.cron = cron;
    this.zone = zone;
  }

  /** In order, from `from` up to but not including `to`. */
  between(from: number, to: number): number[] {
    const { cron } = this;
    const ticks: number[] = [];
    const spans = spansBetween(this.zone, from, to, cron.hours.length === HOUR.size);
    for (const span of spans) {
      for (let day = floorTo(span.from + span.offset, DAY_MS); day - span.offset < span.to; day += DAY_MS) {
        if (!isDueOn(cron, calendarDay(day))) continue;
        for (const hour of cron.hours) {
          const start = day + hour * HOUR_MS - span.offset;
          if (start + HOUR_MS <= span.from || start >= span.to) continue;
          for (const minute of cron.minutes) {
            const tick = start + minute * MINUTE_MS;
            if (tick >= span.from && tick < span.to) ticks.push(tick);
          }
        }
      }
    }
    return spans.length > 1 ? [...new Set(ticks)].sort((a, b) => a - b) : ticks;
  }

  /** The nearest tick to the start of a minute, in one direction. That minute itself counts. */
  nearest(minute: number, direction: Direction): number {
    for (let start = minute, width = HOUR_MS; ; width = Math.min(width * 6, WIDEST_MS)) {
      const end = start + direction * width;
      const tick = this.between(Math.min(start, end), Math.max(start, end) + MINUTE_MS).at(direction > 0 ? 0 : -1);
      if (tick !== undefined) return tick;
      start = width < WIDEST_MS ? end : this.#justShortOfTick(end, direction);
    }
  }

  /** Skips months or years at once. The offset there is not known, so it leaves room for any. */
  #justShortOfTick(time: number, direction: Direction): number {
    this.#search ??= wallSearch(this.cron);
    const wall = this.#search(time - direction * MAX_SHIFT_MS, direction);
    return direction * Math.max(direction * time, direction * wall - MAX_SHIFT_MS);
  }
}
