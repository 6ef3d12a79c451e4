import { isStopped } from "../scheduler/deployed.js";
import type { Deployed } from "../scheduler/scheduler.js";
import { decide, type Rules } from "./decide.js";
import { isNewer } from "./revision.js";
import { type Settled, settle, type Writer } from "./settle.js";
import { NEEDS_ADOPT, type Step } from "./step.js";

/**
 * Gives the step for a routine as a later read finds it. The flags cover what the plan showed: a stop, a takeover or a
 * newer commit's deploy that came after the plan still holds.
 */
export function decideAgain({ desired, deployed }: Step, rules: Rules, writer: Writer): (current?: Deployed) => Step {
  const shown = {
    ...rules,
    resume: rules.resume && deployed && isStopped(deployed),
    adopt: rules.adopt && NEEDS_ADOPT.includes(decide(desired, deployed, { ...rules, adopt: false }).verdict),
  };
  return (current) => {
    const { operation, ...step } = decide(desired, current, shown);
    if (!operation) return step;
    return !rules.allowOlder && isNewer(current?.stamp, writer.revision)
      ? { ...step, verdict: "overtaken" }
      : { ...step, operation };
  };
}

/** A routine that cannot be deleted, as while a run holds it, is at least switched off. */
export async function applyStep(step: Step, rules: Rules, writer: Writer): Promise<Settled> {
  const settled = await settle(step, decideAgain(step, rules, writer), writer);
  if (!settled.failure || step.verdict !== "pruned") return settled;
  const keep = { ...rules, prune: false };
  const stopped = await applyStep(decide(undefined, settled.deployed, keep), keep, writer);
  return stopped.error
    ? settled
    : { ...settled, error: `${settled.error} It is switched off; deploy again to delete it.` };
}
