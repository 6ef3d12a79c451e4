import { isPaused } from "../deploy/compare.js";
import type { Step } from "../deploy/decide.js";

export interface Sync {
  state: "reconciled" | "pending" | "drifted" | "orphaned";
  /** How it differs from the source, and what to do. */
  detail?: string;
}

/** What a deploy's plan for a routine says of its state. */
export function syncOf({ action, write, remote, contested }: Step): Sync {
  if (!write) {
    const detail = remote?.enabled
      ? "Gone from the source, but still running. Deploy to switch it off."
      : "Gone from the source and switched off. Deploy with --prune to delete it.";
    return { state: "orphaned", detail };
  }
  if (!remote) return { state: "pending", detail: "Not deployed yet." };
  if (contested || (write.enabled && isPaused(remote, write.triggerId)))
    return { state: "drifted", detail: action.error as string };
  if (action.error)
    return { state: "drifted", detail: "Tilde's next run is not a tick of its cron. Deploy to switch it off." };
  if (action.action === "no-op") return { state: "reconciled" };
  const fields = action.changes?.join(", ");
  const sourceChanged =
    remote.stamp && (remote.stamp.digest !== write.stamp.digest || remote.stamp.enabled !== write.enabled);
  return sourceChanged
    ? { state: "pending", detail: `Its source has changes that are not deployed: ${fields}.` }
    : { state: "drifted", detail: `Changed in Tilde: ${fields}. Deploy to put it back.` };
}
