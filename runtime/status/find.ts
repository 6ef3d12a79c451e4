import { RoutineError } from "../base/errors.js";
import { nearest, printable } from "../base/text.js";
import { wordsOf } from "../deploy/action.js";
import { desiredOf } from "../deploy/compare.js";
import { decide } from "../deploy/decide.js";
import { rulesOf } from "../deploy/plan-steps.js";
import type { Manifest } from "../model/manifest.js";
import type { Scheduler } from "../scheduler/scheduler.js";
import { openScheduler, type RemoteOptions } from "../tilde/open.js";
import { isManifest, listFor, type Owner } from "./owner.js";
import { type DeployedEntry, type Entry, entryOfStep, surveyOf } from "./survey.js";

export interface Found {
  scheduler: Scheduler;
  entry: DeployedEntry;
}

/** Finds a slug's routine in Tilde, whether or not it is still in the source. */
export async function findDeployed(from: Manifest | Owner, slug: string, options: RemoteOptions): Promise<Found> {
  if (!isManifest(from)) {
    const { scheduler, listed } = await listFor(from, options);
    return { scheduler, entry: requireDeployed(surveyOf(scheduler, undefined, listed).entries, slug) };
  }
  const scheduler = await openScheduler(from, options);
  const authored = from.routines.find((candidate) => candidate.slug === slug);
  const deployed = await scheduler.get(slug, { signal: options.signal });
  const step = decide(authored && desiredOf(from, authored), deployed, rulesOf(from));
  if (step.slug === undefined) throw unknownRoutine(slug, from.routines);
  if (step.verdict === "contested") {
    const hint = "Check the team and the installation setting.";
    throw new RoutineError("installation-conflict", `${slug}: ${wordsOf(step).error}`, hint);
  }
  return { scheduler, entry: requireDeployed([entryOfStep(scheduler, from, step, authored)], slug) };
}

/** The slug's entry. Throws unless Tilde has that routine. */
function requireDeployed(entries: Entry[], slug: string): DeployedEntry {
  const entry = entries.find((candidate) => candidate.slug === slug);
  if (!entry) throw unknownRoutine(slug, entries);
  const { deployed } = entry;
  if (!deployed) throw new RoutineError("routine-not-deployed", `${slug} is not deployed yet.`, "Build, then deploy.");
  return { ...entry, deployed };
}

function unknownRoutine(slug: string, known: readonly { slug: string }[]): RoutineError {
  const meant = nearest(
    slug.replace(/^(?:.*\/)?routines\/|\.\w+$/g, ""),
    known.map((candidate) => candidate.slug),
  );
  return new RoutineError(
    "routine-unknown",
    `There is no routine "${printable(slug)}".`,
    meant ? `Did you mean "${printable(meant)}"?` : '"openbot routine status" lists them.',
  );
}
