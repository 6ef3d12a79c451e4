import { isFailure, type RunOutcome } from "../../runtime/status/run.js";
import { coloursFor } from "./terminal.js";

export function paintStatus(run: RunOutcome): string {
  const { green, red, yellow } = coloursFor(process.stdout);
  const tint = run.status === "completed" ? green : isFailure(run) || run.status === "missed" ? red : yellow;
  return tint(run.status);
}
