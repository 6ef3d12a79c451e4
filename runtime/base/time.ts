const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** For a person: "Mon 2027-01-04 09:00 UTC". The weekday is there because the wrong day is the fault to spot. */
export function formatTime(time: Date | string): string {
  const date = new Date(time);
  return `${date.toUTCString().slice(0, 3)} ${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** The start of the minute, day or other unit that holds a time. */
export function floorTo(timeMs: number, unitMs: number): number {
  return Math.floor(timeMs / unitMs) * unitMs;
}
