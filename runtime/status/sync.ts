import { cadenceOf } from "../cadence/cadence.js";
import { wordsOf } from "../deploy/action.js";
import type { Step } from "../deploy/step.js";
import type { Stamp } from "../model/stamp.js";
import { isStopped } from "../scheduler/deployed.js";
import type { Deployed } from "../scheduler/scheduler.js";

export interface Sync {
  /** `unknown`: there is no source to compare it with. */
  state: "reconciled" | "pending" | "drifted" | "orphaned" | "unknown";
  /** How it differs from the source, and what to do. */
  difference?: { what: string; todo: string };
}

function differs(state: Sync["state"], what: string, todo: string): Sync {
  return { state, difference: { what, todo } };
}

const RESUME = "Set enabled: false in its source, or deploy with --resume.";
const STOPPED = differs("drifted", "It was switched off in Tilde, and stays off.", RESUME);

const OTHER_RULES = " If no one edited it, this Node.js and the last deploy's differ on its time zone: update first.";

function changedInTilde(fields: string[], stamp: Stamp | undefined): Sync {
  const isZoned = fields.includes("cron") && (stamp?.cadence?.timezone ?? "UTC") !== "UTC";
  const todo = `Deploy to put it back.${isZoned ? OTHER_RULES : ""}`;
  return differs("drifted", `Changed in Tilde: ${fields.join(", ")}.`, todo);
}

/** What a deploy's plan for a routine says of its state. */
export function syncOf(step: Step): Sync {
  const { verdict, desired, deployed, changes = [] } = step;
  if (verdict === "other-environment")
    return differs("drifted", wordsOf(step).error as string, "Name that environment, or check which Tilde this is.");
  if (!desired) {
    return deployed?.mayFire
      ? differs("orphaned", "Gone from the source, but still running.", "Deploy to switch it off.")
      : differs("orphaned", "Gone from the source and switched off.", "Deploy with --prune to delete it.");
  }
  if (verdict === "inherits-stop")
    return differs("pending", "It takes over from a routine that was switched off in Tilde, so it stays off.", RESUME);
  if (!deployed) return differs("pending", "Not deployed yet.", "Build, then deploy.");
  if (verdict === "same") return { state: "reconciled" };
  if (verdict === "stopped") return STOPPED;
  if (verdict === "wrong-cron")
    return differs("drifted", "Tilde's next run is not a tick of its cron.", "Deploy to switch it off.");
  if (verdict !== "changed")
    return differs("drifted", wordsOf(step).error ?? "A deploy would refuse it.", "Check the settings, then deploy.");
  const { stamp } = deployed;
  return stamp && (stamp.digest !== desired.stamp.digest || stamp.enabled !== desired.enabled)
    ? differs("pending", `Its source has changes that are not deployed: ${changes.join(", ")}.`, "Build, then deploy.")
    : changedInTilde(changes, stamp);
}

/** The drift that shows without a source. A stamp does not hold the prompt. */
export function syncWithStamp(deployed: Deployed, stamp: Stamp): Sync {
  if (isStopped(deployed)) return STOPPED;
  const { cron, mayFire, altered } = deployed;
  const stamped = stamp.cadence ? cadenceOf(stamp.cadence).cover : (stamp.cron ?? cron);
  const fields = [
    ...(cron === undefined || cron !== stamped ? ["cron"] : []),
    ...(mayFire && !stamp.enabled ? ["enabled"] : []),
    ...altered.map((part) => (part === "marker" ? "prompt" : part)),
  ];
  return fields.length > 0 ? changedInTilde(fields, stamp) : { state: "unknown" };
}

export function detailOf({ difference }: Sync): string | undefined {
  return difference && `${difference.what} ${difference.todo}`;
}

/** What is wrong with a routine that is not ours, if it runs beside ours. */
export function strayOf(step: Step): string | undefined {
  const { warning, reason } = wordsOf(step);
  return warning && `is ${reason}. Remove it in Tilde.`;
}
