import { RoutineError } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import { DAY, HOUR, MINUTE, MONTH, WEEKDAY } from "./fields.js";
import { OTHER_SUNDAY, parseField } from "./parse-field.js";

/** A valid cron. Each list is sorted and distinct, and Sunday is weekday 0. */
export interface Cron {
  canonical: string;
  minutes: readonly number[];
  hours: readonly number[];
  days: readonly number[];
  months: readonly number[];
  weekdays: readonly number[];
}

const MACROS = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);
const LONGEST_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const COUNTS = ["none", "one", "two", "three", "four", "five", "six", "seven"];
const LAYOUT = 'The fields are minute, hour, day of the month, month and weekday, as in "0 9 * * 1-5".';

type Five = [string, string, string, string, string];

/** Reads a five-field Unix cron. Throws a `RoutineError` whose hint spells out the fix. */
export function parseCron(text: string): Cron {
  const texts = splitFields(text);
  const minute = parseField(texts[0], MINUTE);
  const hour = parseField(texts[1], HOUR);
  const day = parseField(texts[2], DAY);
  const month = parseField(texts[3], MONTH);
  const weekday = parseField(texts[4], WEEKDAY);
  if (texts[2] !== "*" && texts[4] !== "*") {
    throw new RoutineError(
      "cron-both-days",
      "This cron sets both the day of the month and the weekday. Some schedulers then need both to match, others either.",
      `Keep one: "${texts.with(4, "*").join(" ")}" or "${texts.with(2, "*").join(" ")}". For either, write two routines; for both, have the prompt check the date.`,
    );
  }
  const longest = Math.max(...month.values.map((value) => LONGEST_MONTH[value - 1] as number));
  if ((day.values[0] as number) > longest) {
    throw new RoutineError(
      "cron-never",
      `This cron never fires: month ${month.canonical} has no day ${day.values[0]}.`,
      `Write a day from 1 to ${longest}, or another month.`,
    );
  }
  return {
    canonical: `${minute.canonical} ${hour.canonical} ${day.canonical} ${month.canonical} ${weekday.canonical}`,
    minutes: minute.values,
    hours: hour.values,
    days: day.values,
    months: month.values,
    weekdays: weekday.values,
  };
}

function splitFields(text: string): Five {
  if (text.length > LIMITS.cronLength) {
    throw new RoutineError("cron-too-long", `This cron is past the limit of ${LIMITS.cronLength} characters.`, LAYOUT);
  }
  const fields: string[] = text.match(/\S+/g) ?? [];
  if (fields[0]?.startsWith("@")) {
    const plain = MACROS.get(fields[0].toLowerCase());
    throw new RoutineError(
      "cron-macro",
      `Tilde does not run macros such as "${fields[0]}".`,
      plain ? `Write "${plain}".` : LAYOUT,
    );
  }
  if (fields.length === 5) return fields as Five;
  const message = `A cron has five fields, but this one has ${COUNTS[fields.length] ?? fields.length}.`;
  throw new RoutineError("cron-field-count", message, fieldCountHint(fields));
}

function fieldCountHint(fields: string[]): string {
  const fixes: [reason: string, cron: string][] = [["Lists have no blanks.", fields.join(" ").replace(/ ?, ?/g, ",")]];
  if (/^(CRON_)?TZ=/.test(fields[0] ?? "")) return "Routines run in UTC. Remove the zone and give the UTC time.";
  const hasYear =
    fields.length === 6 && (/^\d{4}$/.test(fields[5] as string) || fields[2] === "?" || fields[4] === "?");
  const five = hasYear ? fields.slice(0, 5) : fields.slice(1, 6);
  if (fields.length > 5 && fields.includes("?") && /\d/.test(five[4] ?? "")) return `${LAYOUT} ${OTHER_SUNDAY}`;
  if (hasYear || (fields.length > 5 && /^\d+$/.test(fields[0] as string))) {
    fixes.push([`Routines have no ${hasYear ? "year" : "seconds"} field.`, five.join(" ").replaceAll("?", "*")]);
  }
  // With other shapes, there is no telling which field is missing.
  if (fields.length === 4 && fields[1] !== "*" && fields[3] === "*")
    fixes.push(["The weekday seems to be missing.", `${fields.join(" ")} *`]);
  const fix = fixes.find(([, cron]) => cron.split(" ").length === 5 && isValid(cron));
  return fix ? `${fix[0]} Write "${fix[1]}".` : LAYOUT;
}

function isValid(text: string): boolean {
  try {
    return Boolean(parseCron(text));
  } catch {
    return false;
  }
}
