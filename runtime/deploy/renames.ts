// A rename is a routine that leaves the source while another, with the same prompt, is about to start.
import { digestOfText } from "../model/digest.js";
import { isStopped } from "../scheduler/deployed.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import type { Policy, Step } from "./step.js";

type Likeness = (routine: Desired | Deployed) => string;

/** Not the text itself, since a Map hashes a long string by its length alone. */
const promptOf: Likeness = ({ prompt }) => digestOfText(prompt);

/** The closest first, for routines that share a prompt. The first finds one that moves to another agent. */
const LIKENESSES: Likeness[] = [
  ({ stamp }) => `${stamp?.slug}`,
  (routine) => `${routine.stamp?.slug.split("/").at(-1)} ${promptOf(routine)}`,
  (routine) => `${routine.cron} ${promptOf(routine)}`,
  promptOf,
];

/** Gives each authored step that takes over from one of the others its `predecessor`. */
export function withPredecessors(authored: Step[], others: Step[], { resume }: Policy): Step[] {
  const starting = new Set(authored.filter(isStarting));
  const arrived = new Set([...authored, ...others].filter(hasArrived).map(({ slug }) => slug));
  const isSpent = ({ verdict, deployed }: Step): boolean =>
    verdict === "left-behind" && arrived.has(deployed?.stamp?.slug);
  const leaving = new Set(
    others.filter((step) => isLeaving(step) && !isSpent(step)).sort((a, b) => claim(a) - claim(b)),
  );

  const pairs = new Map<Step, Step>();
  for (const likeness of LIKENESSES) {
    if (leaving.size === 0 || starting.size === 0) break;
    const alike = new Map<string, Step[]>();
    for (const step of leaving) {
      const key = likeness(step.deployed as Deployed);
      if (!alike.get(key)?.push(step)) alike.set(key, [step]);
    }
    for (const step of starting) {
      const old = alike.get(likeness(step.desired as Desired))?.pop();
      if (!old) continue;
      pairs.set(step, old);
      starting.delete(step);
      leaving.delete(old);
    }
  }
  return authored.map((step) => {
    const predecessor = pairs.get(step);
    if (!predecessor) return step;
    return { ...step, predecessor, ...(wasStopped(predecessor) && !resume && { verdict: "inherits-stop" }) };
  });
}

/** It may be in Tilde already: from a rename that was cut short, or as an old slug that comes back. */
function isStarting({ operation, desired, deployed }: Step): boolean {
  // A create that was cut short can leave a routine on, with a stamp that says off.
  const isRunning = deployed?.enabled && deployed.stamp?.enabled !== false;
  return operation?.kind === "save" && desired?.enabled === true && !isRunning;
}

function isLeaving(step: Step): boolean {
  const isOurs = step.verdict === "retired" || step.verdict === "left-behind" || step.operation !== undefined;
  return isOurs && (step.deployed?.mayFire === true || wasStopped(step));
}

/** Whether a move of this slug from another agent is over, so that a stop left there has been handed on. */
function hasArrived({ desired, deployed }: Step): boolean {
  const stamp = deployed?.stamp;
  const isCutShort = stamp?.enabled === false && stamp.digest === desired?.stamp.digest;
  return stamp !== undefined && !isCutShort;
}

/** Of routines that are equally alike, the highest is paired. In doubt a stop is kept, unless it may be a spent one. */
function claim(step: Step): number {
  return step.verdict === "left-behind" ? -1 : Number(wasStopped(step));
}

function wasStopped({ deployed }: Step): boolean {
  return isStopped(deployed as Deployed);
}
