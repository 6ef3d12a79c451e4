import { RoutineError } from "../base/errors.js";
import { nearest, printable } from "../base/text.js";
import { wordsOf } from "../deploy/action.js";
import { desiredOf } from "../deploy/compare.js";
import { decide } from "../deploy/decide.js";
import { rulesOf } from "../deploy/plan-steps.js";
import type { Step } from "../deploy/step.js";
import type { Manifest } from "../model/manifest.js";
import type { Deployed, Scheduler } from "../scheduler/scheduler.js";
import { openScheduler, type RemoteOptions } from "../tilde/open.js";

export interface Found {
  scheduler: Scheduler;
  deployed: Deployed;
  step: Step;
}

/** Finds a slug's routine in Tilde, whether or not it is still in the source. */
export async function findDeployed(manifest: Manifest, slug: string, options: RemoteOptions): Promise<Found> {
  const scheduler = await openScheduler(manifest, options);
  const routine = manifest.routines.find((candidate) => candidate.slug === slug);
  const deployed = await scheduler.get(slug, { signal: options.signal });
  if (routine && !deployed)
    throw new RoutineError("routine-not-deployed", `${slug} is not deployed yet.`, "Build, then deploy.");
  const step = decide(routine && desiredOf(manifest, routine), deployed, rulesOf(manifest));
  if (!deployed || step.slug === undefined) {
    const meant = nearest(
      slug.replace(/^(?:.*\/)?routines\/|\.\w+$/g, ""),
      manifest.routines.map((candidate) => candidate.slug),
    );
    throw new RoutineError(
      "routine-unknown",
      `There is no routine "${printable(slug)}".`,
      meant ? `Did you mean "${meant}"?` : '"openbot routine status" lists them all.',
    );
  }
  if (step.verdict === "contested") {
    const hint = "Check the team and the installation setting.";
    throw new RoutineError("installation-conflict", `${slug}: ${wordsOf(step).error}`, hint);
  }
  return { scheduler, deployed, step };
}
