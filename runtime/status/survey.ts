// Which routines there are, and how each stands to its source. No run is read here.
import { byCodeUnit, printable } from "../base/text.js";
import { planSteps } from "../deploy/plan-steps.js";
import type { Step } from "../deploy/step.js";
import type { Manifest, Routine } from "../model/manifest.js";
import { ownStamp, sinceOf } from "../scheduler/deployed.js";
import type { Deployed, Scheduler } from "../scheduler/scheduler.js";
import { type Sync, strayOf, syncOf, syncWithStamp } from "./sync.js";

/** One of our routines, in the source, in Tilde or in both. It holds prompts. */
export interface Entry {
  slug: string;
  agentId: string;
  authored: Routine | undefined;
  /** Its file, from the project root. */
  source: string | null;
  deployed: Deployed | undefined;
  sync: Sync;
  /** Whether it is meant to be on: by its source or, with none at hand, by its last deploy. */
  isWanted: boolean;
  /** When the cadence that Tilde holds took effect. No earlier tick is judged. */
  since: Date;
  /** Why Tilde cannot invoke the agent, if it cannot. */
  cannotRun: string | undefined;
}

export interface DeployedEntry extends Entry {
  deployed: Deployed;
}

export interface Survey {
  /** What is wrong beyond any one routine: the agent is not ready, or has a stray copy of a routine. */
  agentProblems: string[];
  /** By slug. */
  entries: Entry[];
}

const NOTHING_DEPLOYED =
  "Tilde has no routine of this installation on this agent. Deploy, or check the agentId and installation settings.";

/** Makes no call. With no manifest, the stamps say which routines are ours. */
export function surveyOf(scheduler: Scheduler, manifest: Manifest | undefined, listed: Deployed[]): Survey {
  const steps = manifest ? planSteps(manifest, listed) : [];
  const authored = new Map(manifest?.routines.map((routine) => [routine.slug, routine]));
  const entries = manifest
    ? steps.flatMap((step) =>
        step.slug === undefined ? [] : entryOfStep(scheduler, manifest, step, authored.get(step.slug)),
      )
    : listed.flatMap((deployed) => entryOfStamp(scheduler, deployed) ?? []);
  const problems = [
    scheduler.agent.cannotRun,
    scheduler.agent.onLaptop,
    ...steps.map((step) => strayOf(step) && `The routine ${printable(step.deployed?.id ?? "")} ${strayOf(step)}`),
    // A monitor that was pointed at nothing must not say that all is well.
    !manifest && entries.length === 0 ? NOTHING_DEPLOYED : undefined,
  ];
  return {
    agentProblems: problems.filter((problem) => problem !== undefined),
    entries: entries.sort((a, b) => byCodeUnit(a.slug, b.slug)),
  };
}

export function entryOfStep(
  { agent }: Scheduler,
  { agentId, agentDir }: Manifest,
  step: Step,
  authored: Routine | undefined,
): Entry {
  return {
    slug: step.slug as string,
    agentId,
    authored,
    source: authored ? `${agentDir}/${authored.source}` : null,
    deployed: step.deployed,
    sync: syncOf(step),
    isWanted: authored?.enabled ?? false,
    since: step.deployed ? sinceOf(step.deployed) : new Date(0),
    cannotRun: agent.cannotRun,
  };
}

/** Undefined for a routine that is not ours. */
function entryOfStamp({ agent, target }: Scheduler, deployed: Deployed): DeployedEntry | undefined {
  const stamp = ownStamp(target, deployed);
  if (!stamp) return undefined;
  return {
    slug: stamp.slug,
    agentId: target.agentId,
    authored: undefined,
    source: null,
    deployed,
    sync: syncWithStamp(deployed, stamp),
    isWanted: stamp.enabled,
    since: sinceOf(deployed),
    cannotRun: agent.cannotRun,
  };
}
