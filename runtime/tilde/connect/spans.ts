// A search can match only the opening of a time, so history is read in spans that such openings name.

export interface Span {
  /** What every time in it starts with, in ISO 8601. */
  prefix: string;
  /** `start` is in it, and `end` is not. */
  start: number;
  end: number;
}

export const ALL_TIME: Span = { prefix: "", start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };

/** The length of each finer prefix: a year, a month, ten days, a day, ten hours, an hour. */
const LENGTHS = [4, 7, 9, 10, 12, 13];

export function isSmallest({ prefix }: Span): boolean {
  return prefix.length === LENGTHS.at(-1);
}

/** The next finer spans of this one that hold any time from `from` to `to`, oldest first. */
export function partsOf(span: Span, from: number, to: number): Span[] {
  const length = LENGTHS.find((next) => next > span.prefix.length) as number;
  const parts: Span[] = [];
  for (let time = Math.max(span.start, from); time < span.end && time <= to; ) {
    const part = spanAt(time, length);
    parts.push(part);
    time = part.end;
  }
  return parts;
}

function spanAt(time: number, length: number): Span {
  const date = new Date(time);
  const [year, month, day, hour] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), date.getUTCHours()];
  const [tenDays, tenHours] = [day - (day % 10), hour - (hour % 10)];
  const [nextMonth, nextDay] = [Date.UTC(year, month + 1), Date.UTC(year, month, day + 1)];
  const bounds: [number, number][] = [
    [Date.UTC(year, 0), Date.UTC(year + 1, 0)],
    [Date.UTC(year, month), nextMonth],
    [Date.UTC(year, month, tenDays || 1), Math.min(Date.UTC(year, month, tenDays + 10), nextMonth)],
    [Date.UTC(year, month, day), nextDay],
    [Date.UTC(year, month, day, tenHours), Math.min(Date.UTC(year, month, day, tenHours + 10), nextDay)],
    [Date.UTC(year, month, day, hour), Date.UTC(year, month, day, hour + 1)],
  ];
  const [start, end] = bounds[LENGTHS.indexOf(length)] as [number, number];
  return { prefix: date.toISOString().slice(0, length), start, end };
}
