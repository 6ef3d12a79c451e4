// Times in words. With no zone given, they are in the reader's.
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../base/time.js";

type Parts = Record<"weekday" | "day" | "month" | "year" | "hour" | "minute" | "timeZoneName", string>;

const formats = new Map<string | number, Intl.DateTimeFormat>();
const RELATIVE = new Intl.RelativeTimeFormat("en");

function partsOf(time: number, timeZone?: string): Parts {
  // A format keeps the zone in which it was made, and a reader may travel with the page open.
  const key = timeZone ?? new Date().getTimezoneOffset();
  const format =
    formats.get(key) ??
    new Intl.DateTimeFormat("en-US", {
      timeZone,
      weekday: "short",
      day: "numeric",
      month: "short",
      year: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
      timeZoneName: "long",
    });
  formats.set(key, format);
  return Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value])) as Parts;
}

/** Such as "India Standard Time". Not the zone's id, which some browsers give in an old spelling. */
export function readerZone(now: number): string {
  return partsOf(now).timeZoneName.replace("Coordinated Universal Time", "UTC");
}

export function clock(time: number, zone?: string): string {
  const { hour, minute } = partsOf(time, zone);
  return `${hour}:${minute}`;
}

/** Such as "Tue 5 Jan", with the year if that is not the present one. */
export function date(time: number, now: number): string {
  const { weekday, day, month, year } = partsOf(time);
  return `${weekday} ${day} ${month}${year === partsOf(now).year ? "" : ` ${year}`}`;
}

/** The same instant in a routine's zone, such as "(Wed 09:00 New York)", unless the reader is in that zone. */
export function inZone(time: number, zone: string): string {
  try {
    const [here, there] = [partsOf(time), partsOf(time, zone)];
    if (here.timeZoneName === there.timeZoneName) return zone === "UTC" ? "UTC" : "";
    const weekday = here.weekday === there.weekday ? "" : `${there.weekday} `;
    return `(${weekday}${clock(time, zone)} ${zone.replace(/.*\//, "").replaceAll("_", " ")})`;
  } catch {
    // A zone that is newer than this browser.
    return inZone(time, "UTC");
  }
}

export function relative(time: number, now: number): string {
  const ms = time - now;
  if (Math.abs(ms) < MINUTE_MS) return ms > 0 ? "in a moment" : "just now";
  if (Math.abs(ms) < HOUR_MS) return RELATIVE.format(Math.trunc(ms / MINUTE_MS), "minute");
  if (Math.abs(ms) < 2 * DAY_MS) return RELATIVE.format(Math.round(ms / HOUR_MS), "hour");
  return RELATIVE.format(Math.round(ms / DAY_MS), "day");
}
