// cron-parser is only ever asked about wall time, as if it were UTC. Given a zone, it loses ticks at clock changes.

import { type CronExpression, CronExpressionParser } from "cron-parser";
import { DAY, formatValues, nthText, WEEKDAY } from "./fields.js";
import { type Cron, hasPlainDay } from "./parse.js";

/** 1 searches forward, and -1 back. */
export type Direction = 1 | -1;

/**
 * Given no date, cron-parser asks `Intl` for the machine's zone, which takes longer than the search. It is a number,
 * since cron-parser would not know a `Date` from before a test's fake timers.
 */
const OPTIONS = { tz: "UTC", currentDate: 0 };

/** Finds the nearest wall time at which a cron is due, strictly beyond a given one. */
export function wallSearch(cron: Cron): (wall: number, direction: Direction) => number {
  const [minute, hour, , month] = cron.canonical.split(" ");
  const expressions: CronExpression[] = dayFields(cron).map(([day, weekday]) =>
    CronExpressionParser.parse(`${minute} ${hour} ${day} ${month} ${weekday}`, OPTIONS),
  );
  return (wall, direction) =>
    (direction > 0 ? Math.min : Math.max)(
      ...expressions.map((expression) => {
        expression.reset(new Date(wall));
        return (direction > 0 ? expression.next() : expression.prev()).getTime();
      }),
    );
}

/** One pair for each form that the day fields use, since cron-parser refuses "#" in a list. */
function dayFields(cron: Cron): [day: string, weekday: string][] {
  const pairs = cron.nthWeekdays.map((each): [string, string] => ["*", nthText(each)]);
  if (cron.hasLastDay) pairs.push(["L", "*"]);
  if (hasPlainDay(cron)) pairs.push([formatValues(cron.days, DAY), formatValues(cron.weekdays, WEEKDAY)]);
  return pairs;
}
