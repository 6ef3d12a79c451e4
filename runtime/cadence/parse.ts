import { RoutineError } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import { HOUR, MINUTE, MONTH, type NthWeekday, WEEKDAY_NAMES } from "./fields.js";
import { LAYOUT, wrongLayout } from "./layout.js";
import { parseDays, parseWeekdays } from "./parse-days.js";
import { DAY_FORMS, parseField } from "./parse-field.js";

/** A valid cron. Each list is sorted and distinct, and Sunday is weekday 0. At most one day field leaves days out. */
export interface Cron {
  canonical: string;
  /** As they were written. */
  texts: FieldTexts;
  minutes: readonly number[];
  hours: readonly number[];
  days: readonly number[];
  /** "L", which adds to `days`. */
  hasLastDay: boolean;
  months: readonly number[];
  weekdays: readonly number[];
  /** "MON#1" and "FRIL", which add to `weekdays`. */
  nthWeekdays: readonly NthWeekday[];
}

export type FieldTexts = [minute: string, hour: string, day: string, month: string, weekday: string];

const LONGEST_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
/** The days that, beside a weekday, mean one such weekday a month. */
const WEEKS = new Map([
  ["1-7", "#1"],
  ["8-14", "#2"],
  ["15-21", "#3"],
  ["22-28", "#4"],
  ["29-31", "#5"],
  ["24-30", "L"],
  ["24-31", "L"],
  ["25-31", "L"],
]);

/** Reads a five-field Unix cron. Throws a `RoutineError` whose hint spells out the fix. */
export function parseCron(text: string): Cron {
  const texts = splitFields(text);
  const minute = parseField(texts[0], MINUTE);
  const hour = parseField(texts[1], HOUR);
  const day = parseDays(texts[2]);
  const month = parseField(texts[3], MONTH);
  const weekday = parseWeekdays(texts[4]);
  if (texts[2] !== "*" && texts[4] !== "*") throw bothDays(texts, day.canonical, weekday.canonical);
  const cron: Cron = {
    canonical: `${minute.canonical} ${hour.canonical} ${day.canonical} ${month.canonical} ${weekday.canonical}`,
    texts,
    minutes: minute.values,
    hours: hour.values,
    days: day.values,
    hasLastDay: day.hasLast,
    months: month.values,
    weekdays: weekday.values,
    nthWeekdays: weekday.nths,
  };
  if (isPlain(cron) && !hasPlainDay(cron)) {
    throw new RoutineError(
      "cron-never",
      `This cron never fires: month ${month.canonical} has no day ${day.values[0]}.`,
      `To keep a routine from running, give it a real cron and enabled: false. Otherwise write a day from 1 to ${longestOf(cron.months)}, or "L" for the month's last day.`,
    );
  }
  return cron;
}

/** Whether it does without "L" and "#", as Tilde's crons must. */
export function isPlain(cron: Cron): boolean {
  return !cron.hasLastDay && cron.nthWeekdays.length === 0;
}

/** Whether it is ever due by its plain values alone. */
export function hasPlainDay({ days, months, weekdays }: Cron): boolean {
  return weekdays.length > 0 && days.length > 0 && (days[0] as number) <= longestOf(months);
}

/** The canonical form of a plain cron. Any other text has none. */
export function plainCron(text: string): string | undefined {
  const cron = tryCron(text);
  return cron && isPlain(cron) ? cron.canonical : undefined;
}

export function longestOf(months: readonly number[]): number {
  return Math.max(...months.map((month) => LONGEST_MONTH[month - 1] as number));
}

function splitFields(text: string): FieldTexts {
  if (text.length > LIMITS.cronLength) {
    throw new RoutineError("cron-too-long", `This cron is past the limit of ${LIMITS.cronLength} characters.`, LAYOUT);
  }
  const fields: string[] = text.match(/\S+/g) ?? [];
  const error = wrongLayout(fields, (fix) => tryCron(fix) !== undefined);
  if (error) throw error;
  return fields as FieldTexts;
}

function tryCron(text: string): Cron | undefined {
  try {
    return parseCron(text);
  } catch (error) {
    if (error instanceof RoutineError) return undefined;
    throw error;
  }
}

function bothDays(texts: FieldTexts, days: string, weekdays: string): RoutineError {
  const keepOne = `"${texts.with(4, "*").join(" ")}" or "${texts.with(2, "*").join(" ")}"`;
  const [week, name] = [WEEKS.get(days), WEEKDAY_NAMES[Number(weekdays)]];
  return new RoutineError(
    "cron-both-days",
    "This cron sets both the day of the month and the weekday. Some schedulers then need both to match, others either.",
    week && name
      ? `For that one weekday of each month, write "${texts.with(2, "*").with(4, `${name}${week}`).join(" ")}". Otherwise keep one field: ${keepOne}.`
      : `Keep one: ${keepOne}. For either, write two routines. ${DAY_FORMS}`,
  );
}
