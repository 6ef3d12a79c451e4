// What people write in place of five fields, and the fix for each.

import { RoutineError } from "../base/errors.js";
import { OTHER_SUNDAY } from "./parse-field.js";
import { cronOfPhrase, isPhrase } from "./phrase.js";

export const LAYOUT = 'The fields are minute, hour, day of the month, month and weekday, as in "0 9 * * 1-5".';

const MACROS = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);
const COUNTS = ["none", "one", "two", "three", "four", "five", "six", "seven"];
const ZONE_PREFIX = /^(?:CRON_)?TZ=["']?([^"']*)/i;
const ZONE_SUFFIX = /^\(?(UTC|[A-Z]{1,3}[SDME]T|[A-Za-z]{2,}\/[A-Za-z][\w/+-]+)\)?$/;
const REPEATS = "A routine repeats, so without the year it runs every year. To run it once, switch it off afterwards.";

type IsValid = (cron: string) => boolean;

/** The error for words that are not the five fields of a cron. A hint offers a cron only if it `isValid`. */
export function wrongLayout(fields: string[], isValid: IsValid): RoutineError | undefined {
  const [first = ""] = fields;
  if (first.startsWith("@")) {
    const plain = MACROS.get(first.toLowerCase());
    const hint = plain ? `Write "${plain}".` : LAYOUT;
    return new RoutineError("cron-macro", `Tilde does not run macros such as "${first}".`, hint);
  }
  const prefix = ZONE_PREFIX.exec(first)?.[1];
  const zone = prefix ?? (fields.length === 6 ? ZONE_SUFFIX.exec(fields[5] as string)?.[1] : undefined);
  if (zone !== undefined && !(prefix === undefined && isPhrase(fields))) {
    const rest = (prefix === undefined ? fields.slice(0, 5) : fields.slice(1)).join(" ");
    const hint = `Write ${isValid(rest) ? `cron: "${rest}", and ` : ""}timezone: "${zone}" as a field of its own.`;
    return new RoutineError("cron-field-count", "A cron has five fields, and the time zone is not one of them.", hint);
  }
  if (isPhrase(fields)) {
    const cron = cronOfPhrase(fields);
    const hint = cron && isValid(cron) ? `Write "${cron}".` : LAYOUT;
    return new RoutineError("cron-syntax", "This is a phrase, but a cron is five fields.", hint);
  }
  if (fields.length === 5) return undefined;
  const message = `A cron has five fields, but this one has ${COUNTS[fields.length] ?? fields.length}.`;
  return new RoutineError("cron-field-count", message, fieldCountHint(fields, isValid));
}

function fieldCountHint(fields: string[], isValid: IsValid): string {
  const fixes: [reason: string, cron: string][] = [["Lists have no blanks.", fields.join(" ").replace(/ ?, ?/g, ",")]];
  const namesYear = fields.length > 5 && /^\d{4}\b/.test(fields.at(-1) as string);
  const hasYear = fields.length === 6 && (namesYear || fields[2] === "?" || fields[4] === "?");
  const five = hasYear ? fields.slice(0, 5) : fields.slice(1, 6);
  const repeats = namesYear ? ` ${REPEATS}` : "";
  if (fields.length > 5 && fields.includes("?") && /(?<!#)\d/.test(five[4] ?? ""))
    return `${LAYOUT} ${OTHER_SUNDAY}${repeats}`;
  if (hasYear || (fields.length > 5 && /^\d+$/.test(fields[0] as string))) {
    const extra = hasYear ? "year" : namesYear ? "seconds or year" : "seconds";
    fixes.push([`Routines have no ${extra} field.`, five.join(" ").replaceAll("?", "*")]);
  }
  // With other shapes, there is no telling which field is missing.
  if (fields.length === 4 && fields[1] !== "*" && fields[3] === "*")
    fixes.push(["The weekday seems to be missing.", `${fields.join(" ")} *`]);
  const fix = fixes.find(([, cron]) => cron.split(" ").length === 5 && isValid(cron));
  return `${fix ? `${fix[0]} Write "${fix[1]}".` : LAYOUT}${repeats}`;
}
