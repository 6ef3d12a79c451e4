import { RoutineError } from "../base/errors.js";
import { type Memo, memo } from "../base/memo.js";
import { nearest } from "../base/text.js";
import { canonicalField, DAY, FIELDS, type FieldSpec, HOUR, MINUTE, sortedSet, WEEKDAY } from "./fields.js";

export interface Field {
  values: readonly number[];
  canonical: string;
}

const ITEM = /^(?:\*|([a-z]+|\d+)(?:-([a-z]+|\d+))?)(?:\/(\d+))?$/i;
const EXTENSION = /[?#]|^(?:(?:\d*|[a-z]{3}(?<!apri))L(?:[-/]?\d+)?|\d*W|LW|H(?:[(/].*)?)$/i;
/** For a cron with a "?", which comes from one of these. */
export const OTHER_SUNDAY = "Quartz and AWS count Sunday as 1 and we count it as 0, so write weekdays by name.";
export const DAY_FORMS =
  'Write "L" as the day for a month\'s last day, and "MON#1" or "FRIL" as the weekday for its first Monday or last Friday.';

// Fields repeat far more than whole crons do.
const fields = new Map(FIELDS.map((spec) => [spec, memo<string, Field>(4096)]));

/** The values of a field of plain items. Throws a `RoutineError` whose hint spells out the fix. */
export function parseField(text: string, spec: FieldSpec): Field {
  const known = fields.get(spec) as Memo<string, Field>;
  return known(text, () => {
    const values = sortedSet(text.split(",").flatMap((item) => itemValues(item, spec)));
    return { values, canonical: canonicalField(values, spec) };
  });
}

function itemValues(item: string, spec: FieldSpec): number[] {
  const { from, to, step } = readItem(item, spec);
  const values: number[] = [];
  for (let value = from; value <= to; value += step) values.push(spec === WEEKDAY ? value % 7 : value);
  return values;
}

function readItem(item: string, spec: FieldSpec): { from: number; to: number; step: number } {
  if (EXTENSION.test(item)) {
    throw unsupported(item, spec);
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

function unsupported(item: string, spec: FieldSpec): RoutineError {
  let hint = spec === DAY || spec === WEEKDAY ? `${DAY_FORMS} Otherwise, write plain values.` : "Write plain values.";
  if (item === "?") hint = `Write "*" for "?". ${OTHER_SUNDAY}`;
  return new RoutineError("cron-extension", `"${item}" is not a form that the ${spec.name} takes.`, hint);
}

export function fieldValue(word: string, spec: FieldSpec): number {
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
  const list = canonicalField(sortedSet(values), spec);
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
