import pMap from "p-map";
import { SchedulerError } from "../scheduler/error.js";
import { applyRename, type Renamed } from "./apply-rename.js";
import { applyStep } from "./apply-step.js";
import type { Rules } from "./decide.js";
import { isStop } from "./plan-steps.js";
import type { Step } from "./step.js";
import type { Writer } from "./write.js";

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
  const renamed = new Set(steps.map(({ predecessor }) => predecessor));
  const writes = steps.filter((step) => step.operation && !renamed.has(step));
  let [done, unanswered] = [0, 0];

  const apply = async (step: Step): Promise<Renamed> => {
    if (writer.signal?.aborted) return both("Not applied: the deploy was interrupted.");
    if (unanswered >= OUTAGE) return both("Not applied: Tilde stopped answering.");
    try {
      const { predecessor } = step;
      const result = await (predecessor
        ? applyRename(step, predecessor, rules, writer)
        : applyStep(step, rules, writer));
      unanswered =
        result.failure?.kind === "unreachable" || result.failure?.kind === "unavailable" ? unanswered + 1 : 0;
      return result;
    } catch (error) {
      if (!writer.signal?.aborted) throw error;
      return both("Interrupted: it may or may not have been applied.");
    }
  };

  for (const phase of [writes.filter(isStop), writes.filter((step) => !isStop(step))]) {
    await pMap(
      phase,
      async (step) => {
        const { error, oldError } = await apply(step);
        if (error) errors.set(step, error);
        if (oldError && step.predecessor) errors.set(step.predecessor, oldError);
        onProgress?.({ done: ++done, total: writes.length });
      },
      { concurrency: writer.scheduler.concurrency(writes.length) },
    );
  }
  const created = writes.filter((step) => !step.deployed && !errors.has(step));
  for (const step of await replacedSince(created, writer))
    errors.set(
      step,
      "Another deploy created it at the same moment, and replaced ours. Deploy again to see whose it is.",
    );
  return errors;
}

function both(error: string): { error: string; oldError: string } {
  return { error, oldError: error };
}

/** Where two creates can both succeed, only a later look tells the earlier one that it lost. */
async function replacedSince(created: Step[], { scheduler, signal }: Writer): Promise<Step[]> {
  if (created.length === 0 || !scheduler.readCreated) return [];
  const slugs = created.map(({ slug }) => slug as string);
  const listed = await scheduler.readCreated(slugs, { signal }).catch((error) => {
    // The creates were acknowledged, and a rival that replaced one can tell by its own reply.
    if (error instanceof SchedulerError || signal?.aborted) return [];
    throw error;
  });
  const stamps = new Map(listed.map(({ slug, stamp }) => [slug, stamp]));
  return created.filter(({ slug, desired }) => {
    const [now, ours] = [stamps.get(slug), desired?.stamp];
    return now && (now.installation !== ours?.installation || now.digest !== ours.digest);
  });
}
