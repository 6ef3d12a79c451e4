import cronstrue from "cronstrue";
import { parseCron } from "./parse.js";

/** A cron in words, such as "At 09:00, Monday through Friday (UTC)". */
export function describeCron(cron: string): string {
  return `${cronstrue.toString(parseCron(cron).canonical, { use24HourTimeFormat: true })} (UTC)`;
}
