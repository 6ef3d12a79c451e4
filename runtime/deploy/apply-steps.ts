import pMap from "p-map";
import { isStopped } from "../scheduler/deployed.js";
import { decide, type Rules } from "./decide.js";
import { isStop } from "./plan-steps.js";
import { type Settled, settle, type Writer } from "./settle.js";
import type { Step } from "./step.js";

export interface Progress {
  done: number;
  total: number;
}

/** After this many failures in a row to reach Tilde, the rest would only take long to fail too. */
const OUTAGE = 48;

/** Applies the stops, then the rest. One failure does not stop the others. Gives the error of each step that has one. */
export async function applySteps(
  steps: Step[],
  rules: Rules,
  writer: Writer,
  onProgress?: (progress: Progress) => void,
): Promise<Map<Step, string>> {
  const errors = new Map<Step, string>();
  /** By prompt, the removed routines that could not be stopped. */
  const stillOn = new Map<string, string>();
  const writes = steps.filter(({ operation }) => operation);
  let [done, unanswered] = [0, 0];

  const apply = async (step: Step): Promise<string | undefined> => {
    if (writer.signal?.aborted) return "Not applied: the deploy was interrupted.";
    if (unanswered >= OUTAGE) return "Not applied: Tilde stopped answering.";
    const oldName = step.desired?.enabled && stillOn.size > 0 && stillOn.get(step.desired.prompt);
    if (oldName) return `Not applied: ${oldName} has the same prompt and could not be stopped, so both would run.`;
    const { error, failure, deployed } = await applyStep(step, rules, writer);
    unanswered = failure?.kind === "unreachable" || failure?.kind === "unavailable" ? unanswered + 1 : 0;
    if (!failure || step.desired || !deployed) return error;
    if (step.verdict === "pruned") {
      const keep = { ...rules, prune: false };
      if (!(await applyStep(decide(undefined, deployed, keep), keep, writer)).failure)
        return `${error} It is switched off; deploy again to delete it.`;
    }
    stillOn.set(deployed.prompt, step.slug as string);
    return error;
  };

  for (const phase of [writes.filter(isStop), writes.filter((step) => !isStop(step))]) {
    await pMap(
      phase,
      async (step) => {
        const error = await apply(step).catch((thrown) => {
          if (writer.signal?.aborted) return "Interrupted: it may or may not have been applied.";
          throw thrown;
        });
        if (error) errors.set(step, error);
        done++;
        onProgress?.({ done, total: writes.length });
      },
      { concurrency: writer.scheduler.concurrency(writes.length) },
    );
  }
  return errors;
}

/** The flags cover what the plan showed. A stop or a takeover that happens after it still holds. */
function applyStep(step: Step, rules: Rules, writer: Writer): Promise<Settled> {
  const { desired, deployed } = step;
  const shown = {
    ...rules,
    resume: rules.resume && deployed && isStopped(deployed),
    adopt: rules.adopt && decide(desired, deployed, { ...rules, adopt: false }).verdict === "contested",
  };
  return settle(step, (current) => decide(desired, current, shown), writer);
}
