// The two day fields, which also take "L", "MON#1" and "FRIL". An item that adds no day to its field is dropped, so that
// the same days have one spelling.

import { RoutineError } from "../base/errors.js";
import { canonicalField, DAY, type FieldSpec, LAST, type NthWeekday, nthText, sortedSet, WEEKDAY } from "./fields.js";
import { type Field, fieldValue, parseField } from "./parse-field.js";

const NTH = /^(\d+|[a-z]{3})(?:#(\d+)|L)$/i;
const MONTH_ENDS = [28, 29, 30, 31];

export function parseDays(text: string): Field & { hasLast: boolean } {
  if (!/L/i.test(text)) return { ...parseField(text, DAY), hasLast: false };
  const items = text.split(",").filter((item) => item.toUpperCase() !== LAST);
  const plain = plainValues(items, DAY);
  if (MONTH_ENDS.every((day) => plain.includes(day))) return { ...fieldOf(plain, DAY, []), hasLast: false };
  const values = plain.filter((day) => day !== DAY.max);
  return { ...fieldOf(values, DAY, [LAST]), hasLast: true };
}

export function parseWeekdays(text: string): Field & { nths: NthWeekday[] } {
  if (!/[L#]/i.test(text)) return { ...parseField(text, WEEKDAY), nths: [] };
  const items = text.split(",");
  const written = items.flatMap((item) => readNth(item) ?? []);
  const every = new Set(
    plainValues(
      items.filter((item) => !NTH.test(item)),
      WEEKDAY,
    ),
  );
  const nths: NthWeekday[] = [];
  for (const weekday of sortedSet(written.map((each) => each.weekday))) {
    const has = (nth: NthWeekday["nth"]): boolean =>
      written.some((each) => each.weekday === weekday && each.nth === nth);
    // A fifth is always the last, and the last is always a fourth or a fifth.
    const ends: NthWeekday["nth"][] =
      has(4) && (has(5) || has(LAST)) ? [4, 5] : has(LAST) ? [LAST] : [4, 5].filter(has);
    const kept = [...[1, 2, 3].filter(has), ...ends];
    if (kept.length === 5) every.add(weekday);
    if (!every.has(weekday)) nths.push(...kept.map((nth) => ({ weekday, nth })));
  }
  return { ...fieldOf(sortedSet(every), WEEKDAY, nths.map(nthText)), nths };
}

function readNth(item: string): NthWeekday | undefined {
  const [, name, nth] = NTH.exec(item) ?? [];
  if (name === undefined) return undefined;
  const weekday = fieldValue(name, WEEKDAY) % 7;
  if (nth === undefined) return { weekday, nth: LAST };
  if (Number(nth) >= 1 && Number(nth) <= 5) return { weekday, nth: Number(nth) };
  throw new RoutineError(
    "cron-range",
    `The number after "#" goes from 1 to 5, but this one is ${nth}.`,
    `Write "${name}#1" for the first in a month, or "${name}L" for the last.`,
  );
}

function plainValues(items: string[], spec: FieldSpec): readonly number[] {
  return items.length > 0 ? parseField(items.join(","), spec).values : [];
}

function fieldOf(values: readonly number[], spec: FieldSpec, others: string[]): Field {
  return { values, canonical: [...(values.length > 0 ? [canonicalField(values, spec)] : []), ...others].join(",") };
}
