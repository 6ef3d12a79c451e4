// A step in words, for people. Nothing is decided here.
import { printable } from "../base/text.js";
import { formatTime } from "../base/time.js";
import { cadenceOf } from "../cadence/cadence.js";
import { deployedCadence, isStopped } from "../scheduler/deployed.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import { type Change, firesAt } from "./compare.js";
import type { Step, Verdict } from "./step.js";

/** One line of a plan. It holds no prompt. */
export interface Action {
  action: "create" | "update" | "no-op" | "retain" | "delete";
  /** The routine's id in Tilde. On the Connect API, one that is yet to be made has none. */
  id?: string;
  /** Absent for a routine that is not ours. */
  slug?: string;
  changes?: Change[];
  /** In words, where it is new or changes. */
  cadence?: { from?: string; to: string };
  /** How often Tilde fires it when it is not due. The wrapper drops those firings. */
  sparesPerMonth?: number;
  /** The prompt fits in Tilde only compressed. */
  compressed?: true;
  reason?: string;
  /** The reason deserves attention, though it does not fail the deploy. */
  warning?: true;
  /** Why this routine fails the deploy. */
  error?: string;
}

/** Each verdict reads only the sides that it has. */
interface Sides extends Step {
  desired: Desired;
  deployed: Deployed;
}

const WORDS: Record<Verdict, (step: Sides) => Omit<Action, "id" | "slug">> = {
  new: ({ desired }) => ({
    action: "create",
    cadence: { to: inWords(desired) },
    ...(!desired.enabled && { reason: "switched off in its source" }),
  }),
  changed: ({ desired, deployed, changes = [] }) => ({
    action: "update",
    changes,
    ...((changes.includes("cron") || changes.includes("timezone")) && {
      cadence: { from: heldInWords(deployed), to: inWords(desired) },
    }),
    reason: whyChanged(desired, deployed),
  }),
  same: () => ({ action: "no-op" }),
  stopped: () => ({
    action: "retain",
    reason: "switched off in Tilde",
    error: "It was switched off in Tilde, and stays off. Set enabled: false in its source, or deploy with --resume.",
  }),
  "wrong-cron": ({ desired, deployed, changes }) => ({
    action: "update",
    changes,
    error: whatIsWrong(desired, deployed),
  }),
  contested: ({ deployed: { stamp } }) => ({
    action: "retain",
    error: stamp
      ? `It belongs to the installation "${printable(stamp.installation, 80)}".`
      : "Tilde has a routine of that name that no deploy of ours made.",
  }),
  "inherits-stop": ({ deployed, predecessor }) => ({
    action: deployed ? "update" : "create",
    error: `It takes over from ${nameOf(predecessor?.deployed as Deployed)}, which was switched off in Tilde, so it stays off. Set enabled: false in its source, or deploy with --resume.`,
  }),
  unstorable: ({ operation, preview }) => ({ action: operation ? "update" : "retain", error: preview?.error }),
  "other-environment": ({ deployed: { stamp } }) => ({
    action: "retain",
    error: `It belongs to the environment "${printable(stamp?.environment ?? "", 80)}".`,
  }),
  overtaken: () => ({
    action: "retain",
    error: "A later commit was deployed after the plan, so it was left as it is.",
  }),
  removed: ({ changes }) => ({ action: "update", changes, reason: "removed from the source, so switched off" }),
  retired: () => ({ action: "retain", reason: "removed from the source and switched off; --prune deletes it" }),
  "awaits-rename": () => ({ action: "retain", reason: "renamed, and kept until the new one can be deployed" }),
  pruned: () => ({ action: "delete", reason: "removed from the source" }),
  stranger: () => ({ action: "retain", reason: "not ours" }),
  copy: ({ original }) => warning(`not ours, but an enabled copy of ${original}: both will run`),
  unstamped: () => warning("not ours, as it lost its stamp and left the source: it still runs"),
  "other-agent": ({ deployed }) => warning(`not ours, but this installation's ${nameOf(deployed)}: it still runs`),
  "adopted-agent": ({ deployed, changes }) => ({
    action: "update",
    changes,
    reason: `this installation's ${nameOf(deployed)}, so switched off`,
  }),
  "left-behind": ({ deployed }) => ({
    action: "retain",
    reason: `this installation's ${nameOf(deployed)}, switched off`,
  }),
};

export function wordsOf(step: Step): Omit<Action, "id" | "slug"> {
  return WORDS[step.verdict](step as Sides);
}

export function actionsOf(steps: Step[]): Action[] {
  const successors = new Map(steps.map((step) => [step.predecessor, step]));
  return steps.map((step) => actionOf(step, successors.get(step)));
}

function actionOf(step: Step, successor: Step | undefined): Action {
  const { verdict, slug, desired, deployed, preview } = step;
  // A routine that is off already is still written, if a rename takes its stop from it.
  const { action, ...words }: Action =
    verdict === "retired" && successor
      ? { action: "update", changes: ["stamp"], reason: `renamed to ${successor.slug}, which takes over its stop` }
      : wordsOf(step);
  const id = deployed?.id ?? preview?.id;
  const cadence = desired?.guarded ? desired.stamp.cadence : undefined;
  return {
    action,
    ...(id && { id }),
    ...(slug !== undefined && { slug }),
    ...words,
    ...(cadence && { sparesPerMonth: cadenceOf(cadence).sparesPerMonth }),
    ...(preview?.compressed && { compressed: true }),
  };
}

function warning(reason: string): Omit<Action, "id" | "slug"> {
  return { action: "retain", reason, warning: true };
}

/** A stamped routine, for a message. */
export function nameOf({ stamp, otherAgent }: Deployed): string {
  return printable(stamp?.slug ?? "", 200) + (otherAgent ? ` on the agent "${printable(otherAgent, 80)}"` : "");
}

function inWords({ cron, stamp }: Desired): string {
  return cadenceOf(stamp.cadence ?? { cron, timezone: "UTC" }).describe();
}

/** The stamp's cadence, unless Tilde's cron is no longer its cover. */
function heldInWords({ cron, stamp }: Deployed): string {
  const stamped = deployedCadence({ cron, stamp });
  const held = stamped?.cover === cron ? stamped : deployedCadence({ cron, stamp: undefined });
  return held?.describe() ?? "a schedule that no routine can have";
}

function whyChanged(desired: Desired, deployed: Deployed): string {
  const { stamp } = deployed;
  if (!stamp) return deployed.provenByPlace ? "its stamp was lost" : "adopted";
  if (stamp.installation !== desired.stamp.installation) return `adopted from "${printable(stamp.installation, 80)}"`;
  if (stamp.environment !== desired.stamp.environment) return "its environment changed";
  if (desired.enabled && isStopped(deployed)) return "resumed";
  if (stamp.enabled !== desired.enabled) return `switched ${desired.enabled ? "on" : "off"} in its source`;
  return stamp.digest === desired.stamp.digest ? "changed in Tilde" : "its source changed";
}

function whatIsWrong({ cron }: Desired, { nextRunAt, cron: stored }: Deployed): string {
  const fault =
    nextRunAt && !firesAt(cron, nextRunAt)
      ? `would run it on ${formatTime(nextRunAt)}, which is not a tick of`
      : `stored "${stored}" in place of`;
  return `Tilde ${fault} "${cron}". It stays switched off until a deploy with --resume.`;
}
