import pMap from "p-map";
import { RoutineError } from "../base/errors.js";
import { shared } from "../base/signals.js";
import { byCodeUnit, nearest, printable } from "../base/text.js";
import type { Stamp } from "../model/stamp.js";
import { ownStamp } from "../scheduler/deployed.js";
import type { Deployed, Subject, Target } from "../scheduler/scheduler.js";
import { openScheduler, type RemoteOptions } from "../tilde/open.js";
import { type Writer, writeIfNeeded } from "./write.js";

export interface StoppedRoutine {
  slug: string;
  id: string;
  result: "stopped" | "already-off" | "failed";
  error?: string;
}

export interface Stopping {
  target: Target;
  routines: StoppedRoutine[];
  /** False if any may still be on. */
  ok: boolean;
}

const READ_SINGLY = 16;

/**
 * Switches owned routines off in Tilde, as an operator would, so that deploys leave them off until `resume`. A manifest
 * will do for `subject`. If a slug is unknown, the others are still stopped, and then it rejects.
 */
export async function stopRoutines(
  subject: Omit<Subject, "routines"> & Partial<Subject>,
  slugs: readonly string[] | "all",
  options: RemoteOptions = {},
): Promise<Stopping> {
  if (slugs !== "all" && !Array.isArray(slugs)) throw new TypeError('stopRoutines takes a list of slugs, or "all".');
  const scheduler = await openScheduler({ routines: [], ...subject }, options);
  const { target } = scheduler;
  const signal = shared(options.signal);
  const writer: Writer = {
    scheduler,
    signal,
    timing: options.timing ?? {},
    revision: undefined,
    now: () => new Date(),
  };
  const isOwned = (deployed: Deployed | undefined): deployed is Deployed =>
    Boolean(deployed && stampOf(target, deployed));
  const listOwned = async (): Promise<Deployed[]> =>
    (await scheduler.list({ signal, ownAgentOnly: true })).filter(isOwned);

  const wanted = new Set(slugs === "all" ? [] : slugs);
  // In an emergency, a few routines should not wait for the list of all.
  const chosen =
    slugs !== "all" && wanted.size <= READ_SINGLY
      ? (await pMap(wanted, (slug) => scheduler.get(slug, { signal }))).filter(isOwned)
      : (await listOwned()).filter(({ slug }) => slugs === "all" || wanted.has(slug as string));
  const routines = await pMap(chosen, (deployed) => stop(deployed, writer), {
    concurrency: scheduler.concurrency(chosen.length),
  });
  for (const { slug } of routines) wanted.delete(slug);
  if (routines.length === 0 || wanted.size > 0) {
    // The list is only for a hint, so its failure must not hide what was stopped.
    const owned = wanted.size > 0 ? await listOwned().catch(() => []) : [];
    throw unknown([...wanted], routines, owned, target);
  }
  routines.sort((a, b) => byCodeUnit(a.slug, b.slug));
  return { target, routines, ok: routines.every(({ result }) => result !== "failed") };
}

/** The stamp goes on saying enabled, which is what tells a deploy that a person stopped it. */
function stampOf({ installation }: Target, deployed: Deployed): Stamp | undefined {
  const { stamp = { installation, digest: "" }, provenByPlace, slug = "" } = deployed;
  const isOwned = provenByPlace ? stamp.installation === installation : ownStamp({ installation }, deployed);
  return isOwned ? { ...stamp, slug, enabled: true } : undefined;
}

async function stop(deployed: Deployed, writer: Writer): Promise<StoppedRoutine> {
  const { id, mayFire, slug = "" } = deployed;
  const { error, deployed: after } = await writeIfNeeded(
    (current) => {
      const stamp = current?.mayFire && stampOf(writer.scheduler.target, current);
      return stamp && { kind: "stop", stamp };
    },
    { slug, deployed },
    writer,
  );
  if (error || after?.mayFire)
    return { slug, id, result: "failed", error: error ?? "It is no longer ours, and is on." };
  return { slug, id, result: mayFire ? "stopped" : "already-off" };
}

function unknown(slugs: string[], done: StoppedRoutine[], owned: Deployed[], target: Target): RoutineError {
  const [first] = slugs;
  const what =
    first === undefined ? "routines" : `routine ${slugs.map((slug) => `"${printable(slug, 200)}"`).join(", ")}`;
  const failed = done.filter(({ result }) => result === "failed").map(({ slug }) => printable(slug));
  const others =
    failed.length > 0 ? ` Stopping ${failed.join(", ")} failed.` : done.length > 0 ? " The others are off." : "";
  const meant =
    first &&
    nearest(
      first,
      owned.map(({ slug }) => slug as string),
    );
  return new RoutineError(
    "routine-unknown",
    `Tilde has no ${what} of the installation "${printable(target.installation)}" on this agent.${others}`,
    meant
      ? `Did you mean "${printable(meant)}"?`
      : "Check --installation, --agent-id and which Tilde this is. A routine that has lost its stamp must be switched off in Tilde.",
  );
}
