import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/time.js";
import { type Cron, parseCron } from "./parse.js";
import { countFirings, dayGroups, SURVEY_MONTHS } from "./survey.js";
import type { Timeline } from "./timeline.js";

export interface Cover {
  cron: string;
  /** Means over the surveyed years. */
  ticksPerMonth: number;
  sparesPerMonth: number;
}

/**
 * The plain UTC cron that fires at every tick and least often. Each field must hold every value that some tick has, and
 * needs no other, so the only choice is which of the two day fields to set.
 */
export function findCover(timeline: Timeline): Cover {
  const [minutes, hours] = [new Set<number>(), new Set<number>()];
  let [months, days, weekdays, ticks] = [0, 0, 0, 0];
  for (const group of dayGroups(timeline.cron, timeline.zone)) {
    const times = timeline.between(group.sample, group.sample + DAY_MS);
    if (times.length === 0) continue;
    for (const time of times) {
      minutes.add((time % HOUR_MS) / MINUTE_MS);
      hours.add(Math.floor((time % DAY_MS) / HOUR_MS));
    }
    months |= group.months;
    days |= group.days;
    weekdays |= group.weekdays;
    ticks += times.length * group.size;
  }
  const withDays = (day: string, weekday: string): Cron =>
    parseCron(`${[...minutes]} ${[...hours]} ${day} ${listOf(months)} ${weekday}`);
  const [byWeekday, byDate] = [withDays("*", listOf(weekdays)), withDays(listOf(days), "*")];
  const best = countFirings(byDate) < countFirings(byWeekday) ? byDate : byWeekday;
  return {
    cron: best.canonical,
    ticksPerMonth: ticks / SURVEY_MONTHS,
    sparesPerMonth: (countFirings(best) - ticks) / SURVEY_MONTHS,
  };
}

function listOf(bits: number): string {
  return Array.from({ length: 32 }, (_, value) => value)
    .filter((value) => bits & (1 << value))
    .join(",");
}
