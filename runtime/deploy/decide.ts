// The table of docs/deployment.md, for one routine. A plan and a retried write both decide here.
import type { Manifest } from "../model/manifest.js";
import type { Stamp } from "../model/stamp.js";
import { isStopped, ownStamp } from "../scheduler/deployed.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import { changesOf, hasWrongCron } from "./compare.js";
import type { Policy, Step } from "./step.js";

/** What a deploy is for, and what it may do. */
export interface Rules extends Policy, Pick<Manifest, "installation" | "environment"> {}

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
  if (isOtherEnvironment(deployed, rules)) return { verdict: "other-environment" };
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
  if (!stamp) return decideUnowned(deployed, rules);
  if ((deployed.mayFire || rules.prune) && isOtherEnvironment(deployed, rules)) return { verdict: "other-environment" };
  if (rules.prune) return { verdict: "pruned", operation: { kind: "remove" } };
  if (!deployed.mayFire) return { verdict: "retired" };
  return { verdict: "removed", ...switchOff(deployed, stamp) };
}

function decideUnowned(deployed: Deployed, rules: Rules): Decision {
  const { mayFire, otherAgent, stamp, provenByPlace } = deployed;
  if (otherAgent === undefined || stamp?.installation !== rules.installation)
    return { verdict: mayFire && !stamp && provenByPlace ? "unstamped" : "stranger" };
  if (!mayFire) return { verdict: isStopped(deployed) ? "left-behind" : "stranger" };
  return rules.adopt ? { verdict: "adopted-agent", ...switchOff(deployed, stamp) } : { verdict: "other-agent" };
}

/** An operator's stop is remembered, in case the routine comes back. */
function switchOff(deployed: Deployed, stamp: Stamp): Pick<Step, "changes" | "operation"> {
  return { changes: ["enabled"], operation: { kind: "stop", stamp: { ...stamp, enabled: isStopped(deployed) } } };
}

/** A stamp with none is from before the project had environments. */
function isOtherEnvironment({ stamp }: Deployed, { environment, adopt }: Rules): boolean {
  return !adopt && stamp?.environment !== undefined && stamp.environment !== environment;
}
