// The table of docs/deployment.md, for one routine. A plan and a retried write both decide here.
import { isStopped, ownStamp } from "../scheduler/deployed.js";
import type { Deployed, Desired, Target } from "../scheduler/scheduler.js";
import { changesOf, hasWrongCron } from "./compare.js";
import type { Policy, Step } from "./step.js";

/** What a deploy is for, and what it may do. */
export interface Rules extends Policy, Pick<Target, "installation"> {}

type Decision = Omit<Step, "slug" | "desired" | "deployed">;

/** With neither side, a routine that was to be deleted is gone. */
export function decide(desired: Desired | undefined, deployed: Deployed | undefined, rules: Rules): Step {
  if (desired) return { slug: desired.slug, desired, deployed, ...decideAuthored(desired, deployed, rules) };
  if (!deployed) return { slug: undefined, desired, deployed, verdict: "pruned" };
  return { slug: ownStamp(rules, deployed)?.slug, desired, deployed, ...decideUnauthored(deployed, rules) };
}

function decideAuthored(desired: Desired, deployed: Deployed | undefined, rules: Rules): Decision {
  const operation = { kind: "save", desired } as const;
  if (!deployed) return { verdict: "new", operation };
  const isOurs = deployed.stamp ? deployed.stamp.installation === rules.installation : deployed.provenByPlace;
  if (!isOurs && !rules.adopt) return { verdict: "contested" };
  if (desired.enabled && isStopped(deployed) && !rules.resume) return { verdict: "stopped" };
  const changes = changesOf(desired, deployed);
  if (changes.length > 0) return { verdict: "changed", changes, operation };
  return stopForWrongCron(desired, deployed) ?? { verdict: "same" };
}

/** The stamp still says enabled, so later deploys see a stop that they must not undo. */
export function stopForWrongCron(desired: Desired, deployed: Deployed): Decision | undefined {
  if (!desired.enabled || !hasWrongCron(desired, deployed)) return undefined;
  return { verdict: "wrong-cron", changes: ["enabled"], operation: { kind: "stop", stamp: desired.stamp } };
}

function decideUnauthored(deployed: Deployed, rules: Rules): Decision {
  const stamp = ownStamp(rules, deployed);
  if (!stamp) return { verdict: strangerVerdict(deployed, rules) };
  if (rules.prune) return { verdict: "pruned", operation: { kind: "remove" } };
  if (!deployed.mayFire) return { verdict: "retired" };
  // An operator's stop is remembered, in case the file comes back.
  const operation = { kind: "stop", stamp: { ...stamp, enabled: isStopped(deployed) } } as const;
  return { verdict: "removed", changes: ["enabled"], operation };
}

function strangerVerdict({ mayFire, otherAgent, stamp, provenByPlace }: Deployed, rules: Rules): Step["verdict"] {
  if (!mayFire) return "stranger";
  if (otherAgent !== undefined && stamp?.installation === rules.installation) return "other-agent";
  return !stamp && provenByPlace ? "unstamped" : "stranger";
}
