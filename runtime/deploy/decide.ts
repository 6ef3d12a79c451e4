// The table of docs/deployment.md, for one routine. A plan and a retried write both decide here.

import { printable } from "../base/text.js";
import { formatTime } from "../base/time.js";
import { describeCron } from "../cadence/describe.js";
import type { Stamp } from "../model/stamp.js";
import type { Target } from "../tilde/open.js";
import { triggerIdOf } from "../tilde/rest/ids.js";
import type { RemoteRoutine, RoutineWrite } from "../tilde/rest/records.js";
import { type Change, changesOf, isPaused, mainTrigger, ownStamp, wrongNextRun } from "./compare.js";

export interface Policy {
  /** Delete owned routines that left the source, instead of switching them off. */
  prune?: boolean | undefined;
  /** Switch on again what was switched off in Tilde. */
  resume?: boolean | undefined;
  /** Take over routines that another installation deployed. */
  adopt?: boolean | undefined;
  /** Let an empty manifest switch off or delete owned routines. */
  allowEmpty?: boolean | undefined;
}

/** One line of a plan. It holds no prompt. */
export interface Action {
  action: "create" | "update" | "no-op" | "retain" | "delete";
  id: string;
  /** Absent for a routine that is not ours. */
  slug?: string;
  changes?: Change[];
  /** In words, where it is new or changes. */
  cadence?: { from?: string; to: string };
  reason?: string;
  /** The reason deserves attention, though it does not fail the deploy. */
  warning?: true;
  /** Why this routine fails the deploy. */
  error?: string;
}

export type Operation =
  { kind: "put"; write: RoutineWrite } | { kind: "switch-off"; stamp: Stamp } | { kind: "delete" };

export interface Step {
  action: Action;
  write: RoutineWrite | undefined;
  remote: RemoteRoutine | undefined;
  operation?: Operation;
  /** Another installation has this id. */
  contested?: true;
}

/** `write` is what the source wants, and `remote` what Tilde has. One of them may be missing. */
export function decide(
  target: Target,
  write: RoutineWrite | undefined,
  remote: RemoteRoutine | undefined,
  policy: Policy,
): Step {
  const decision = write
    ? decideAuthored(write, remote, policy)
    : decideRemoved(target, remote as RemoteRoutine, policy);
  return { write, remote, ...decision };
}

type Decision = Omit<Step, "write" | "remote">;

function decideAuthored(write: RoutineWrite, remote: RemoteRoutine | undefined, policy: Policy): Decision {
  const subject = { id: write.id, slug: write.name };
  const operation = { kind: "put", write } as const;
  if (!remote) {
    const action: Action = { action: "create", ...subject, cadence: { to: describeCron(write.cron) } };
    return { action: write.enabled ? action : { ...action, reason: "switched off in its source" }, operation };
  }
  const owner = remote.stamp?.installation ?? write.stamp.installation;
  if (owner !== write.stamp.installation && !policy.adopt) {
    return {
      action: { action: "retain", ...subject, error: `It belongs to the installation "${printable(owner, 80)}".` },
      contested: true,
    };
  }
  if (write.enabled && isPaused(remote, write.triggerId) && !policy.resume) {
    const error =
      "It was switched off in Tilde, and stays off. Set enabled: false in its source, or deploy with --resume.";
    return { action: { action: "retain", ...subject, reason: "switched off in Tilde", error } };
  }
  const changes = changesOf(write, remote);
  if (changes.length > 0) {
    const from = mainTrigger(remote, write.triggerId)?.cron;
    const cadence = changes.includes("cron") && {
      from: from ? describeCron(from) : "a schedule that no routine can have",
      to: describeCron(write.cron),
    };
    return {
      action: {
        action: "update",
        ...subject,
        changes,
        ...(cadence && { cadence }),
        reason: updateReason(write, remote),
      },
      operation,
    };
  }
  return stopForWrongSchedule(write, remote) ?? { action: { action: "no-op", ...subject } };
}

/** Switches a routine off if Tilde stored another cron, or if its next run shows that it reads ours otherwise. */
export function stopForWrongSchedule(write: RoutineWrite, remote: RemoteRoutine): Decision | undefined {
  const [wrong, stored] = [wrongNextRun(write, remote), mainTrigger(remote, write.triggerId)?.cron ?? write.cron];
  if (!write.enabled || (!wrong && stored === write.cron)) return undefined;
  const fault = wrong
    ? `would run it on ${formatTime(wrong)}, which is not a tick of`
    : `stored "${stored}" in place of`;
  const error = `Tilde ${fault} "${write.cron}". It stays switched off until a deploy with --resume.`;
  // The stamp still says enabled, so later deploys see a stop that they must not undo.
  return {
    action: { action: "update", id: write.id, slug: write.name, changes: ["enabled"], error },
    operation: { kind: "switch-off", stamp: write.stamp },
  };
}

function updateReason(write: RoutineWrite, remote: RemoteRoutine): string {
  const { stamp } = remote;
  if (!stamp) return "its stamp was lost";
  if (stamp.installation !== write.stamp.installation) return `adopted from "${printable(stamp.installation, 80)}"`;
  if (write.enabled && isPaused(remote, write.triggerId)) return "resumed";
  if (stamp.enabled !== write.enabled) return `switched ${write.enabled ? "on" : "off"} in its source`;
  return stamp.digest === write.stamp.digest ? "changed in Tilde" : "its source changed";
}

function decideRemoved(target: Target, remote: RemoteRoutine, policy: Policy): Decision {
  const stamp = ownStamp(target, remote);
  if (!stamp) return { action: { action: "retain", id: remote.id, reason: "not ours" } };
  const subject = { id: remote.id, slug: stamp.slug };
  if (policy.prune)
    return {
      action: { action: "delete", ...subject, reason: "removed from the source" },
      operation: { kind: "delete" },
    };
  if (!remote.enabled)
    return {
      action: { action: "retain", ...subject, reason: "removed from the source and switched off; --prune deletes it" },
    };
  // An operator's stop is remembered, in case the file comes back.
  const enabled = isPaused(remote, triggerIdOf(target, stamp.slug));
  return {
    action: { action: "update", ...subject, changes: ["enabled"], reason: "removed from the source, so switched off" },
    operation: { kind: "switch-off", stamp: { ...stamp, enabled } },
  };
}
