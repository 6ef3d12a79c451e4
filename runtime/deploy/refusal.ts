import { RoutineError } from "../base/errors.js";
import { plural, printable } from "../base/text.js";
import { formatTime } from "../base/time.js";
import type { Manifest } from "../model/manifest.js";
import type { Revision } from "../model/stamp.js";
import type { Deployed } from "../scheduler/scheduler.js";
import { nameOf } from "./action.js";
import { isStop } from "./plan-steps.js";
import { isNewer } from "./revision.js";
import type { Policy, Step, Verdict } from "./step.js";

const NAMED = 10;

/** Why no step of the plan may be applied, if there is a reason. */
export function refusalOf(
  manifest: Manifest,
  steps: Step[],
  policy: Policy,
  revision: Revision | undefined,
): RoutineError | undefined {
  const having = (wanted: Verdict): Deployed[] =>
    steps.flatMap(({ verdict, deployed }) => (verdict === wanted && deployed) || []);

  const contested = having("contested");
  if (contested.length > 0) {
    const owner = contested.every(({ stamp }) => stamp) ? "Another installation" : "Someone else";
    return new RoutineError(
      "installation-conflict",
      `${owner} owns ${plural(contested.length, "routine")} of this manifest. Nothing was written.`,
      "Check which Tilde this is, and the installation setting. To take them over, deploy with --adopt.",
    );
  }

  const foreign = having("other-environment");
  if (foreign.length > 0) {
    const built = manifest.environment ? `is for "${printable(manifest.environment, 80)}"` : "names none";
    return new RoutineError(
      "environment-conflict",
      `Tilde has ${plural(foreign.length, "routine")} of the environment "${printable(foreign[0]?.stamp?.environment ?? "", 80)}", and this manifest ${built}. Nothing was written.`,
      "Check --environment, and which Tilde this is. To replace them, deploy with --adopt.",
    );
  }

  const elsewhere = having("other-agent");
  if (elsewhere.length > 0) {
    const more = elsewhere.length > NAMED ? ` and ${elsewhere.length - NAMED} more` : "";
    const { environment } = manifest;
    const theirs = elsewhere.map(({ stamp }) => stamp?.environment).find((name) => name && name !== environment);
    return new RoutineError(
      "agent-conflict",
      `This installation still runs ${elsewhere.slice(0, NAMED).map(nameOf).join(", ")}${more}. Nothing was written.`,
      theirs
        ? `That agent has the environment "${printable(theirs, 80)}", which --adopt would switch off. Each environment's agent needs an installation of its own: pass --installation to every command here, build included.`
        : "Two agents that are both meant to run, such as staging and production, need an installation each: pass --installation to every command, build included. If the agent has changed, deploy with --adopt to switch those off.",
    );
  }

  const newer = steps.find(
    // With --adopt, another agent's routine is written too.
    ({ slug, operation, deployed }) => (slug ?? operation) && isNewer(deployed?.stamp, manifest, revision),
  );
  if (newer && revision && !policy.allowOlder && steps.some(({ operation }) => operation)) {
    return new RoutineError(
      "revision-older",
      `This is commit ${inWords(revision)}, but ${nameOf(newer.deployed as Deployed)} was deployed from the later ${inWords(newer.deployed?.stamp?.revision as Revision)}. Nothing was written.`,
      "Deploy from the newest commit. To roll back on purpose, pass --allow-older.",
    );
  }

  const stops = steps.filter(isStop).length;
  if (manifest.routines.length > 0 || stops === 0 || policy.allowEmpty) return undefined;
  return new RoutineError(
    "manifest-empty",
    `The manifest is empty, and would stop ${plural(stops, "deployed routine")}. Nothing was written.`,
    "Check agentDir. If every routine is meant to go, deploy with --allow-empty.",
  );
}

function inWords({ commit, time }: Revision): string {
  return `${printable(commit.slice(0, 12))} (${formatTime(time)})`;
}
