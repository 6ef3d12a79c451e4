import { isFailure } from "../model/outcome.js";
import type { RoutineStatus } from "./status.js";

export type Health = "failing" | "attention" | "healthy" | "off";

const ORDER: Health[] = ["failing", "attention", "healthy", "off"];

/** How much an owner should worry. A missed or skipped run is no fault of state, but the work was not done. */
export function healthOf({ state, lastRun, missedAt, enabled }: RoutineStatus): Health {
  if (missedAt || (lastRun && isFailure(lastRun))) return "failing";
  if (state !== "reconciled") return "attention";
  if (!enabled) return "off";
  return lastRun?.skipped === "late" || lastRun?.status === "cancelled" ? "attention" : "healthy";
}

export function problemsFirst(routines: RoutineStatus[]): RoutineStatus[] {
  return routines.toSorted((a, b) => ORDER.indexOf(healthOf(a)) - ORDER.indexOf(healthOf(b)));
}
