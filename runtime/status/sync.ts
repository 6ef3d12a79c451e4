import { wordsOf } from "../deploy/action.js";
import type { Step } from "../deploy/step.js";

export interface Sync {
  state: "reconciled" | "pending" | "drifted" | "orphaned";
  /** How it differs from the source, and what to do. */
  detail?: string;
}

/** What a deploy's plan for a routine says of its state. */
export function syncOf(step: Step): Sync {
  const { verdict, desired, deployed, changes } = step;
  if (!desired) {
    const detail = deployed?.mayFire
      ? "Gone from the source, but still running. Deploy to switch it off."
      : "Gone from the source and switched off. Deploy with --prune to delete it.";
    return { state: "orphaned", detail };
  }
  if (!deployed) return { state: "pending", detail: "Not deployed yet." };
  if (verdict === "same") return { state: "reconciled" };
  if (verdict === "wrong-cron")
    return { state: "drifted", detail: "Tilde's next run is not a tick of its cron. Deploy to switch it off." };
  if (verdict !== "changed") return { state: "drifted", detail: wordsOf(step).error as string };
  const { stamp } = deployed;
  const fields = changes?.join(", ");
  return stamp && (stamp.digest !== desired.stamp.digest || stamp.enabled !== desired.enabled)
    ? { state: "pending", detail: `Its source has changes that are not deployed: ${fields}.` }
    : { state: "drifted", detail: `Changed in Tilde: ${fields}. Deploy to put it back.` };
}

/** What is wrong with a routine that is not ours, if it runs beside ours. */
export function strayOf(step: Step): string | undefined {
  const { warning, reason } = wordsOf(step);
  return warning && `is ${reason}. Remove it in Tilde.`;
}
