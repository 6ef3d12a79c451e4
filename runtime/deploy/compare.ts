// How a routine in Tilde stands to its source.
import { cadenceOf } from "../cadence/cadence.js";
import type { Manifest, Routine } from "../model/manifest.js";
import type { Stamp } from "../model/stamp.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";

export type Change =
  "cron" | "timezone" | "prompt" | "enabled" | "overlap" | "labels" | "name" | "agent" | "triggers" | "stamp";

export function desiredOf({ installation, environment }: Manifest, routine: Routine): Desired {
  const { slug, cron, timezone, prompt, enabled, labels, overlap, digest } = routine;
  const { cover, hasSpares } = cadenceOf(routine);
  const stamp: Stamp = {
    installation,
    slug,
    labels,
    digest,
    enabled,
    ...((cover !== cron || timezone !== "UTC") && { cadence: { cron, timezone } }),
    ...(overlap && { overlap }),
    ...(environment && { environment }),
  };
  return { slug, prompt, cron: cover, guarded: hasSpares, enabled, stamp };
}

/** Found in the live fields where there are any, and not by trusting the stamp. */
export function changesOf(desired: Desired, deployed: Deployed): Change[] {
  const [wanted, { stamp, altered }] = [desired.stamp, deployed];
  const timezone = stamp !== undefined && zoneOf(stamp) !== zoneOf(wanted);
  const authoredCron = (stamp?.cadence?.cron ?? deployed.cron) !== (wanted.cadence?.cron ?? desired.cron);
  // A new zone brings a new cover and perhaps the guard line, which are no changes of their own.
  const cron = (stamp !== undefined && authoredCron) || (!timezone && deployed.cron !== desired.cron);
  const differences: Record<Exclude<Change, "stamp">, boolean> = {
    cron,
    timezone,
    prompt:
      deployed.prompt !== desired.prompt ||
      altered.includes("marker") ||
      (!cron && !timezone && deployed.guarded !== desired.guarded),
    enabled: desired.enabled ? !deployed.enabled : deployed.mayFire || (stamp?.enabled ?? false) !== wanted.enabled,
    overlap: stamp !== undefined && stamp.overlap !== wanted.overlap,
    labels: stamp?.labels !== undefined && !sameLabels(stamp.labels, wanted.labels ?? {}),
    name: altered.includes("name"),
    agent: altered.includes("agent"),
    triggers: altered.includes("triggers"),
  };
  const changes = (Object.keys(differences) as (keyof typeof differences)[]).filter((field) => differences[field]);
  const isOurs =
    stamp?.installation === wanted.installation &&
    stamp.slug === wanted.slug &&
    stamp.environment === wanted.environment;
  const isCurrent = stamp?.digest === wanted.digest && stamp.enabled === wanted.enabled;
  return !isOurs || (changes.length === 0 && !isCurrent) ? [...changes, "stamp"] : changes;
}

/** Whether Tilde stored another cron than it was sent, or shows by its next run that it reads ours otherwise. */
export function hasWrongCron({ cron }: Desired, deployed: Deployed): boolean {
  const { mayFire, nextRunAt, changedAt, cron: stored = cron } = deployed;
  // A tick that was already due at the last write may be the old cron's, which Tilde has yet to fire.
  return (
    mayFire && (stored !== cron || (nextRunAt !== undefined && nextRunAt > changedAt && !firesAt(cron, nextRunAt)))
  );
}

export function firesAt(cron: string, time: Date): boolean {
  return cadenceOf({ cron, timezone: "UTC" }).isDue(time);
}

function zoneOf({ cadence }: Stamp): string {
  return cadence?.timezone ?? "UTC";
}

function sameLabels(a: Record<string, string>, b: Record<string, string>): boolean {
  return Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((key) => a[key] === b[key]);
}
