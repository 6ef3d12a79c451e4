import { canonicalField, HOUR, WEEKDAY } from "../../runtime/cadence/fields.js";
import { type Cron, parseCron } from "../../runtime/cadence/parse.js";

const DAY_MINUTES = 1440;
const GENERAL = "Remove it, and write the cron in UTC.";

/** What the authored local time is in UTC, in summer and in winter. */
export function timezoneHint(zone: unknown, cronText: unknown): string {
  let offsets: number[];
  let cron: Cron;
  try {
    if (typeof zone !== "string" || typeof cronText !== "string") return GENERAL;
    offsets = [0, 6].map((month) => offsetMinutes(zone, new Date(Date.UTC(new Date().getUTCFullYear(), month, 15))));
    cron = parseCron(cronText);
  } catch {
    // An unknown zone, or a cron with an error of its own.
    return GENERAL;
  }
  const [summer, winter] = [Math.max(...offsets), Math.min(...offsets)];
  if (summer === 0 && winter === 0) return 'Write "UTC", or remove it.';
  const local = `${clock(firstMinute(cron))} in ${zone} is`;
  return summer === winter
    ? `${local} ${inUtc(cron, summer)} in summer and winter alike. ${GENERAL}`
    : `${local} ${inUtc(cron, summer)} in summer and ${inUtc(cron, winter)} in winter. ${GENERAL}`;
}

function offsetMinutes(timeZone: string, time: Date): number {
  const name = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }).format(time);
  const [, sign = "+", hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(name) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
}

function firstMinute({ hours, minutes }: Cron): number {
  return (hours[0] as number) * 60 + (minutes[0] as number);
}

function clock(minute: number): string {
  return new Date(minute * 60_000).toISOString().slice(11, 16);
}

function inUtc(cron: Cron, offset: number): string {
  const start = firstMinute(cron) - offset;
  const dayShift = Math.floor(start / DAY_MINUTES);
  const time = `${clock(start)} UTC${["", " the day after"][dayShift] ?? " the day before"}`;
  const [, , days, months] = cron.canonical.split(" ");
  const hours = cron.hours.map(
    (hour) => hour - (cron.hours[0] as number) + Math.floor((start - dayShift * DAY_MINUTES) / 60),
  );
  // A whole cron is offered only where moving it is exact.
  if (
    cron.minutes.length > 1 ||
    hours.some((hour) => hour > HOUR.max) ||
    (dayShift !== 0 && `${days}${months}` !== "**")
  )
    return time;
  const weekdays = cron.weekdays.map((day) => (day + dayShift + 7) % 7).sort();
  return `${time} ("${(start + DAY_MINUTES) % 60} ${canonicalField(hours, HOUR)} ${days} ${months} ${canonicalField(weekdays, WEEKDAY)}")`;
}
