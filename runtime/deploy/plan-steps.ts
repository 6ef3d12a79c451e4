import { byCodeUnit } from "../base/text.js";
import { digestOfText } from "../model/digest.js";
import type { Manifest } from "../model/manifest.js";
import type { Deployed } from "../scheduler/scheduler.js";
import { desiredOf } from "./compare.js";
import { decide, type Rules } from "./decide.js";
import { withPredecessors } from "./renames.js";
import type { Policy, Step } from "./step.js";

export function rulesOf(
  { installation, environment }: Pick<Manifest, "installation" | "environment">,
  policy: Policy = {},
): Rules {
  return { ...policy, installation, environment };
}

/** What would make Tilde match the manifest, with the steps that stop a routine first. A pure function. */
export function planSteps(manifest: Manifest, routines: Deployed[], policy: Policy = {}): Step[] {
  const rules = rulesOf(manifest, policy);
  const bySlug = new Map(routines.map((deployed) => [deployed.slug, deployed]));
  const authored = manifest.routines.map((routine) =>
    decide(desiredOf(manifest, routine), bySlug.get(routine.slug), rules),
  );
  const matched = new Set(authored.map(({ deployed }) => deployed));
  const order = ({ slug, deployed }: Step): string => slug ?? `~${deployed?.id}`;
  const others = routines
    .filter((deployed) => !matched.has(deployed))
    .map((deployed) => decide(undefined, deployed, rules))
    .sort((a, b) => byCodeUnit(order(a), order(b)));
  const all = [...withPredecessors(authored, others, policy), ...withCopies(manifest, others)];
  const predecessors = new Set(all.map(({ predecessor }) => predecessor));
  // Another agent's routine is of interest only if it is this installation's, and still runs or hands on a stop.
  const steps = all.filter((step) =>
    step.verdict === "left-behind" ? predecessors.has(step) : step.verdict !== "stranger" || !step.deployed?.otherAgent,
  );
  return [...steps.filter(isStop), ...steps.filter((step) => !isStop(step))];
}

/** These go first: whatever else fails, what was meant to stop has stopped. */
export function isStop({ operation, deployed }: Step): boolean {
  return (
    operation !== undefined && (operation.kind !== "save" || (deployed !== undefined && !operation.desired.enabled))
  );
}

/** Marks each routine that is not ours, is on, and has the marker, stamp, name or prompt of one that is. */
function withCopies({ installation, routines }: Manifest, steps: Step[]): Step[] {
  const isSuspect = ({ verdict, deployed }: Step): boolean =>
    (verdict === "stranger" || verdict === "unstamped") && deployed?.mayFire === true && !deployed.otherAgent;
  if (!steps.some(isSuspect)) return steps;
  const signs = new Map(
    routines.flatMap(({ slug, prompt }) => [slug, digestOfText(prompt)].map((sign) => [sign, slug])),
  );
  return steps.map((step) => {
    if (!isSuspect(step)) return step;
    const { copyOf, stamp, name, prompt } = step.deployed as Deployed;
    const stamped = stamp?.installation === installation ? stamp.slug : undefined;
    const original = [copyOf, stamped, name, digestOfText(prompt)].map((sign) => sign && signs.get(sign)).find(Boolean);
    return original ? { ...step, verdict: "copy", original } : step;
  });
}
