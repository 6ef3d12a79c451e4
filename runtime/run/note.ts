import { cadenceOf } from "../cadence/cadence.js";
import type { RoutineTransport } from "./transport.js";

/** What follows a routine's prompt. Most prompts say "yesterday" or "since the last run", and a model has no clock. */
export function noteFor({ slug, timezone, lastCompletedAt }: RoutineTransport, time: string): string {
  return [
    `This is an automatic run of the routine "${slug}", for ${inWords(time, timezone)}.`,
    ...(lastCompletedAt ? [`The last completed run was for ${inWords(lastCompletedAt, timezone)}.`] : []),
    "No one is there to answer, so do not ask questions or wait for a reply.",
  ].join(" ");
}

/** Such as "Monday 2027-01-04 09:00 America/New_York". */
function inWords(instant: string, timezone: string): string {
  const { weekday, date, time } = cadenceOf({ cron: "* * * * *", timezone }).local(new Date(instant));
  return `${weekday} ${date} ${time} ${timezone}`;
}
