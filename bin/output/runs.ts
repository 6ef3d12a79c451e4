import { isFailure, type Outcome } from "../../runtime/model/outcome.js";
import { coloursFor } from "./terminal.js";

export function paintStatus(run: Outcome): string {
  const { green, red, yellow } = coloursFor(process.stdout);
  const tint = run.status === "completed" ? green : isFailure(run) || run.status === "missed" ? red : yellow;
  return tint(run.status);
}
