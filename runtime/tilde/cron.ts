import { DAY, formatValues, HOUR, MINUTE, MONTH, WEEKDAY, WEEKDAY_NAMES } from "../cadence/fields.js";
import { isPlain, parseCron } from "../cadence/parse.js";

/** Weekdays as names, and the other fields as plain numbers, ranges and lists, which every dialect reads alike. */
export function toTildeCron(cover: string): string {
  const parsed = parseCron(cover);
  if (!isPlain(parsed)) throw new Error(`Tilde cannot run "${cover}". It must be sent the cadence's cover.`);
  const { minutes, hours, days, months, weekdays } = parsed;
  const names = weekdays.length === WEEKDAY.size ? "*" : weekdays.map((day) => WEEKDAY_NAMES[day]).join(",");
  return [
    formatValues(minutes, MINUTE),
    formatValues(hours, HOUR),
    formatValues(days, DAY),
    formatValues(months, MONTH),
    names,
  ].join(" ");
}
