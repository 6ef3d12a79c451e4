// Tilde counts weekdays from 1 = Sunday, so "1-5" sent as written would run Sunday to Thursday.

import { LIMITS } from "../../base/limits.js";
import { FIELDS, type FieldSpec } from "../../cadence/fields.js";
import { plainCron } from "../../cadence/parse.js";
import { parseField } from "../../cadence/parse-field.js";

/** The canonical Unix cron with the ticks that Tilde gives a schedule, if there is one. */
export function fromTildeCron(schedule: string): string | undefined {
  if (schedule.length > LIMITS.cronLength) return undefined;
  const fields = schedule.trim().replaceAll("?", "*").split(/\s+/);
  if (fields.length === 7 && fields[6] === "*") fields.pop();
  if (fields.length === 6 && /^0+$/.test(fields[0] as string)) fields.shift();
  if (fields.length !== 5) return undefined;
  try {
    const unix = fields.with(4, (fields[4] as string).split(",").map(toUnixWeekdays).join(","));
    return plainCron(unix.map((text, index) => parseField(text, FIELDS[index] as FieldSpec).canonical).join(" "));
  } catch {
    // Not a schedule that a routine could have, which the planner sees as drift.
    return undefined;
  }
}

function toUnixWeekdays(item: string): string {
  const [range = "", step] = item.split("/");
  const shifted = range.replace(/\d+/g, (day) =>
    Number(day) >= 1 && Number(day) <= 7 ? `${Number(day) - 1}` : "invalid",
  );
  if (step === undefined) return shifted;
  // Tilde's week ends on Saturday, where a Unix step would go on to Sunday as 7.
  return `${shifted === "*" ? "0-6" : shifted.includes("-") ? shifted : `${shifted}-6`}/${step}`;
}
