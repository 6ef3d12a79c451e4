import cronstrue from "cronstrue";
import { parseCron } from "./parse.js";

/** A cron in words, such as "At 09:00, Monday through Friday (UTC)". */
export function describeCron(cron: string, timezone: string): string {
  const { canonical } = parseCron(cron);
  const words = cronstrue.toString(canonical, { use24HourTimeFormat: true });
  // "At 06:30" alone could be once.
  return `${words}${/^At \d\d:/.test(words) && canonical.endsWith(" * * *") ? ", every day" : ""} (${timezone})`;
}
