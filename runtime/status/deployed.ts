import { RoutineError } from "../base/errors.js";
import { nearest, printable } from "../base/text.js";
import { writeOf } from "../deploy/compare.js";
import { decide, type Step } from "../deploy/decide.js";
import type { Manifest } from "../model/manifest.js";
import { type Connection, connect, type RemoteOptions } from "../tilde/open.js";
import { routineIdOf } from "../tilde/rest/ids.js";
import type { RemoteRoutine } from "../tilde/rest/records.js";

export interface Deployed extends Connection {
  remote: RemoteRoutine;
  step: Step;
}

/** Finds a slug's routine in Tilde, whether or not it is still in the source. */
export async function findDeployed(manifest: Manifest, slug: string, options: RemoteOptions): Promise<Deployed> {
  const connection = await connect(manifest, options);
  const { scheduler, target, call } = connection;
  const routine = manifest.routines.find((candidate) => candidate.slug === slug);
  const remote = await scheduler.getRoutine(routineIdOf(target, slug), call);
  if (routine && !remote)
    throw new RoutineError("routine-not-deployed", `${slug} is not deployed yet.`, "Build, then deploy.");
  const step = remote && decide(target, routine && writeOf(target, routine), remote, {});
  if (!remote || step?.action.slug === undefined) {
    const meant = nearest(
      slug.replace(/^(?:.*\/)?routines\/|\.\w+$/g, ""),
      manifest.routines.map((candidate) => candidate.slug),
    );
    throw new RoutineError(
      "routine-unknown",
      `There is no routine "${printable(slug)}".`,
      meant ? `Did you mean "${meant}"?` : "The source has no routines.",
    );
  }
  if (step.contested)
    throw new RoutineError(
      "installation-conflict",
      `${slug}: ${step.action.error}`,
      "Check the team and the installation setting.",
    );
  return { ...connection, remote, step };
}
