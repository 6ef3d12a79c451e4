// A rename is a routine that leaves the source while another, with the same prompt, is about to start.
import { isStopped } from "../scheduler/deployed.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import type { Policy, Step } from "./step.js";

type Likeness = (routine: Desired | Deployed) => string;

const fileName = ({ stamp }: Desired | Deployed): string | undefined => stamp?.slug.split("/").at(-1);

/** The closest first, for routines that share a prompt. The first finds one that moves to another agent. */
const LIKENESSES: Likeness[] = [
  ({ stamp }) => `${stamp?.slug}`,
  (routine) => `${fileName(routine)} ${routine.prompt}`,
  ({ cron, prompt }) => `${cron} ${prompt}`,
  ({ prompt }) => prompt,
];

/** Gives each authored step that takes over from one of the others its `predecessor`. */
export function withPredecessors(authored: Step[], others: Step[], { resume }: Policy): Step[] {
  // Those that were stopped come last and so are paired first: in doubt, a stop is kept.
  const leaving = new Set(others.filter(isLeaving).sort((a, b) => Number(wasStopped(a)) - Number(wasStopped(b))));
  const pairs = new Map<Step, Step>();
  for (const likeness of LIKENESSES) {
    if (leaving.size === 0) break;
    const alike = new Map<string, Step[]>();
    for (const step of leaving) {
      const key = likeness(step.deployed as Deployed);
      if (!alike.get(key)?.push(step)) alike.set(key, [step]);
    }
    for (const step of authored) {
      const old = !pairs.has(step) && isStarting(step) && alike.get(likeness(step.desired as Desired))?.pop();
      if (!old) continue;
      pairs.set(step, old);
      leaving.delete(old);
    }
  }
  return authored.map((step) => {
    const predecessor = pairs.get(step);
    if (!predecessor) return step;
    return { ...step, predecessor, ...(wasStopped(predecessor) && !resume && { verdict: "inherits-stop" }) };
  });
}

function isLeaving(step: Step): boolean {
  const isOurs = step.verdict === "retired" || step.verdict === "left-behind" || step.operation !== undefined;
  return isOurs && (step.deployed?.mayFire === true || wasStopped(step));
}

function wasStopped({ deployed }: Step): boolean {
  return isStopped(deployed as Deployed);
}

/** One that is off by a deploy's doing may be a rename that was cut short. */
function isStarting({ operation, desired, deployed }: Step): boolean {
  return (
    operation?.kind === "save" && desired?.enabled === true && !(deployed && (deployed.mayFire || isStopped(deployed)))
  );
}
