import { RoutineError } from "../base/errors.js";
import { nearest } from "../base/text.js";
import { cronExpression } from "./expression.js";
import { canonicalField, DAY, FIELDS, type FieldSpec, HOUR, MINUTE, WEEKDAY } from "./fields.js";

export interface Field {
  values: readonly number[];
  canonical: string;
}

const ITEM = /^(?:\*|([a-z]+|\d+)(?:-([a-z]+|\d+))?)(?:\/(\d+))?$/i;
const EXTENSION = /[?#]|^(?:\d*L|\d*W|LW|L-\d+|[a-z]{3}(?<!apri)L|H(?:[(/].*)?)$/i;
/** For a cron with a "?", which comes from one of these. */
export const OTHER_SUNDAY = "Quartz and AWS count Sunday as 1 and we count it as 0, so write weekdays by name.";
const CACHE_SIZE = 4096;

// cron-parser is slow, and fields and their items repeat far more than whole expressions do.
const parsed = new Map(FIELDS.map((spec) => [spec, new Map<string, Field>()]));

/** The values of one field. Throws a `RoutineError` whose hint spells out the fix. */
export function parseField(text: string, spec: FieldSpec): Field {
  const cache = parsed.get(spec) as Map<string, Field>;
  let field = cache.get(text);
  if (!field) {
    // Items are expanded one by one, because cron-parser refuses a list that repeats a value, such as "0,7".
    const all = text.includes(",")
      ? text.split(",").flatMap((item) => parseField(item, spec).values)
      : expand(text, spec);
    const values = [...new Set(all)].sort((a, b) => a - b);
    field = { values, canonical: canonicalField(values, spec) };
    if (cache.size >= CACHE_SIZE) cache.clear();
    cache.set(text, field);
  }
  return field;
}

function expand(item: string, spec: FieldSpec): number[] {
  const { from, to, step } = checkItem(item, spec);
  const values = from === to ? [from] : expandRange(`${from}-${to}/${step}`, spec);
  return spec === WEEKDAY ? values.map((day) => day % 7) : values;
}

function expandRange(range: string, spec: FieldSpec): number[] {
  const expression = FIELDS.map((other) => (other === spec ? range : other === DAY ? "*" : "1")).join(" ");
  const { minute, hour, dayOfMonth, month, dayOfWeek } = cronExpression(expression, new Date(0)).fields;
  return [minute, hour, dayOfMonth, month, dayOfWeek][FIELDS.indexOf(spec)]?.values as number[];
}

/** Refuses what cron-parser would let through or explain badly. */
function checkItem(item: string, spec: FieldSpec): { from: number; to: number; step: number } {
  if (EXTENSION.test(item)) {
    throw new RoutineError(
      "cron-extension",
      `The ${spec.name} "${item}" uses L, W, #, H or ?, which Tilde does not run.`,
      item === "?"
        ? `Write "*" for "?". ${OTHER_SUNDAY}`
        : 'Write plain values. For a last or nth day, run on each day it could be, such as "28-31", and have the prompt check the date.',
    );
  }
  const [matched, first, last, stepText] = ITEM.exec(item) ?? [];
  if (matched === undefined) {
    throw new RoutineError(
      "cron-syntax",
      item === "" ? `The ${spec.name} list has an empty item.` : `Cannot read "${item}" as the ${spec.name}.`,
      /[\u2010-\u2015\u2212]/.test(item)
        ? 'Write a range with a plain hyphen, "-", not a typographic dash.'
        : 'Write "*", a value, a range such as "1-5", a step such as "*/2", or a list of those such as "1,3".',
    );
  }
  const from = first === undefined ? spec.min : fieldValue(first, spec);
  let to =
    last !== undefined ? fieldValue(last, spec) : first === undefined || stepText !== undefined ? spec.max : from;
  // "SAT-SUN" is how people write the weekend, and Sunday is 7 as much as 0.
  if (spec === WEEKDAY && from > 0 && last?.toUpperCase() === "SUN") to = 7;
  if (from > to) throw wrappedRange(item, from, to, stepText, spec);
  const step = Number(stepText ?? 1);
  if (step < 1 || step > spec.size) throw badStep(step, spec);
  return { from, to, step };
}

function fieldValue(word: string, spec: FieldSpec): number {
  const range = `${spec.min} to ${spec.max}`;
  if (/^\d/.test(word)) {
    if (Number(word) >= spec.min && Number(word) <= spec.max) return Number(word);
    const hint = spec === HOUR && Number(word) === 24 ? "Midnight is hour 0." : `Write a value from ${range}.`;
    throw new RoutineError("cron-range", `The ${spec.name} goes from ${range}, but this one is ${word}.`, hint);
  }
  const index = spec.names.indexOf(word.toUpperCase());
  if (index >= 0) return spec.min + index;
  const meant = nearest(word.slice(0, 3), spec.names);
  throw new RoutineError(
    "cron-name",
    `"${word}" does not name a value of the ${spec.name}.`,
    meant ? `Names have three letters. Did you mean "${meant}"?` : `Write a number from ${range}.`,
  );
}

function wrappedRange(item: string, from: number, to: number, step: string | undefined, spec: FieldSpec): RoutineError {
  const values: number[] = [];
  for (let value = from; value <= to + spec.size; value += Math.max(1, Number(step ?? 1))) {
    values.push(((value - spec.min) % spec.size) + spec.min);
  }
  const list = canonicalField(
    [...new Set(values)].sort((a, b) => a - b),
    spec,
  );
  return new RoutineError("cron-wrapped-range", `The ${spec.name} range "${item}" runs backwards.`, `Write "${list}".`);
}

function badStep(step: number, spec: FieldSpec): RoutineError {
  let hint = `A step starts again with each pass of its field. Write one from 1 to ${spec.size}.`;
  if (spec === MINUTE && step === 90)
    hint = 'For every 90 minutes, write two routines, with "0 */3" and "30 1/3" as their minute and hour.';
  else if (spec === MINUTE && step > 0 && step % 60 === 0 && 1440 % step === 0)
    hint = `For every ${step / 60} hours, write "0 */${step / 60}" as the minute and hour.`;
  return new RoutineError(
    "cron-step",
    `A step of ${step} does not fit the ${spec.name}, which has ${spec.size} values.`,
    hint,
  );
}
