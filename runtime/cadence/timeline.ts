import { DAY_MS, floorTo, HOUR_MS, MINUTE_MS } from "../base/time.js";
import { calendarDay, isDueOn } from "./calendar.js";
import { HOUR } from "./fields.js";
import type { Cron } from "./parse.js";
import { MAX_SHIFT_MS, type Span, spansBetween } from "./spans.js";
import { type Direction, nearestOf, wallSearch } from "./wall.js";
import type { Zone } from "./zone.js";

const SEARCH_WINDOW_MS = 7 * DAY_MS;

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
    const spans = this.#spans(from, to);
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
    this.#search ??= wallSearch(this.cron);
    const search = this.#search;
    for (let start = minute; ; ) {
      const end = start + direction * SEARCH_WINDOW_MS;
      const spans = this.#spans(Math.min(start, end), Math.max(start, end) + MINUTE_MS);
      const found = spans.map(({ from, to, offset }) => {
        const tick = search((direction > 0 ? from - MINUTE_MS : to) + offset, direction) - offset;
        return { tick, isInside: tick >= from && tick < to };
      });
      const inside = found.filter(({ isInside }) => isInside).map(({ tick }) => tick);
      if (inside.length > 0) return nearestOf(inside, direction);
      // The tick is further off, where the offset may differ, so look again from just short of it.
      const rough = nearestOf(
        found.map(({ tick }) => tick),
        direction,
      );
      start = direction * Math.max(direction * end, direction * rough - MAX_SHIFT_MS);
    }
  }

  #spans(from: number, to: number): Span[] {
    return spansBetween(this.zone, from, to, this.cron.hours.length === HOUR.size);
  }
}
