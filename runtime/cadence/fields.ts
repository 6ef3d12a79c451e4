export interface FieldSpec {
  name: string;
  min: number;
  max: number;
  /** How many distinct values it has. The weekday has one fewer than it can spell, as 7 is Sunday again. */
  size: number;
  /** From `min` on. */
  names: readonly string[];
}

export const WEEKDAY_NAMES = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"] as const;
const MONTH_NAMES = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"] as const;

export const MINUTE: FieldSpec = { name: "minute", min: 0, max: 59, size: 60, names: [] };
export const HOUR: FieldSpec = { name: "hour", min: 0, max: 23, size: 24, names: [] };
export const DAY: FieldSpec = { name: "day of the month", min: 1, max: 31, size: 31, names: [] };
export const MONTH: FieldSpec = { name: "month", min: 1, max: 12, size: 12, names: MONTH_NAMES };
export const WEEKDAY: FieldSpec = { name: "weekday", min: 0, max: 7, size: 7, names: WEEKDAY_NAMES };
export const FIELDS: readonly FieldSpec[] = [MINUTE, HOUR, DAY, MONTH, WEEKDAY];

/** Sorted, distinct values as plain numbers, ranges and lists, or `*` for all of them. */
export function formatValues(values: readonly number[], spec: FieldSpec): string {
  if (values.length === spec.size) return "*";
  const items: string[] = [];
  for (let first = 0, last = 0; first < values.length; first = ++last) {
    while (values[last + 1] === (values[last] as number) + 1) last++;
    items.push(last - first >= 2 ? `${values[first]}-${values[last]}` : values.slice(first, last + 1).join(","));
  }
  return items.join(",");
}

/** The one spelling of a field. It goes into digests, so it is a stored format. */
export function canonicalField(values: readonly number[], spec: FieldSpec): string {
  const step = spec.size / values.length;
  const even = step > 1 && step < spec.size && values.every((value, index) => value === spec.min + index * step);
  return even ? `*/${step}` : formatValues(values, spec);
}

export const LAST = "L";

/** Such as the second Monday of a month, or its last Friday. */
export interface NthWeekday {
  weekday: number;
  nth: number | typeof LAST;
}

export function nthText({ weekday, nth }: NthWeekday): string {
  return nth === LAST ? `${weekday}L` : `${weekday}#${nth}`;
}

export function sortedSet(values: Iterable<number>): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}
