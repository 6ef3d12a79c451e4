import { cadenceOf } from "../../runtime/cadence/cadence.js";
import { isFailure, type Outcome } from "../../runtime/model/outcome.js";
import { coloursFor } from "./terminal.js";

/** Such as "failed (length)". */
export function paintStatus(run: Pick<Outcome, "status" | "reason" | "skipped">): string {
  const { green, red, yellow } = coloursFor(process.stdout);
  const isWell = run.status === "completed" || run.skipped === "declined";
  const tint = isWell ? green : isFailure(run) || run.status === "missed" ? red : yellow;
  return tint(run.reason ? `${run.status} (${run.reason})` : run.status);
}

/** In the zone, with UTC beside it where that differs. */
export function formatIn(timezone: string, time: string): string {
  return cadenceOf({ cron: "0 0 * * *", timezone }).format(time);
}
