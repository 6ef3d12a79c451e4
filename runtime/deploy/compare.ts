// How a remote routine stands to its source. Deploy, status and the endpoint all judge by these.

import { isTick } from "../cadence/ticks.js";
import type { Routine } from "../model/manifest.js";
import { withMarker } from "../model/marker.js";
import type { Stamp } from "../model/stamp.js";
import type { Target } from "../tilde/open.js";
import { type Owner, routineIdOf, triggerIdOf } from "../tilde/rest/ids.js";
import type { RemoteRoutine, RemoteTrigger, RoutineWrite } from "../tilde/rest/records.js";

export type Change = "cron" | "prompt" | "enabled" | "labels" | "name" | "agent" | "triggers" | "stamp";

export function writeOf(target: Target, { slug, cron, prompt, enabled, labels, digest }: Routine): RoutineWrite {
  const id = routineIdOf(target, slug);
  return {
    id,
    triggerId: triggerIdOf(target, slug),
    agentId: target.agentId,
    name: slug,
    instruction: withMarker(prompt, id),
    cron,
    enabled,
    stamp: { installation: target.installation, slug, labels, digest, enabled },
  };
}

/** The stamp, if the routine's id is the one derived from it. A copy has the stamp but not the id. */
export function genuineStamp(owner: Owner, { id, stamp }: RemoteRoutine): Stamp | undefined {
  return stamp && id === routineIdOf(owner, stamp.slug) ? stamp : undefined;
}

export function ownStamp(target: Target, remote: RemoteRoutine): Stamp | undefined {
  return remote.stamp?.installation === target.installation ? genuineStamp(target, remote) : undefined;
}

/** The trigger that a deploy made or, if someone replaced it, the first. */
export function mainTrigger({ triggers }: RemoteRoutine, triggerId: string): RemoteTrigger | undefined {
  return triggers.find(({ id }) => id === triggerId) ?? triggers[0];
}

function isOn(remote: RemoteRoutine, triggerId: string): boolean {
  return remote.enabled && (mainTrigger(remote, triggerId)?.enabled ?? true);
}

/** Off, though no deploy switched it off. A lost stamp counts, as the edit that stopped a routine may have cleared it. */
export function isPaused(remote: RemoteRoutine, triggerId: string): boolean {
  return !isOn(remote, triggerId) && (remote.stamp?.enabled ?? true);
}

/** Found in the live fields, not by trusting the stamp. */
export function changesOf(write: RoutineWrite, remote: RemoteRoutine): Change[] {
  const { stamp } = remote;
  const trigger = mainTrigger(remote, write.triggerId);
  const differences: Record<Exclude<Change, "stamp">, boolean> = {
    cron: trigger?.cron !== write.cron,
    prompt: remote.instruction.trimEnd() !== write.instruction,
    enabled: write.enabled ? !isOn(remote, write.triggerId) : remote.enabled || stamp?.enabled === true,
    labels: stamp !== undefined && !sameLabels(stamp.labels ?? {}, write.stamp.labels ?? {}),
    name: remote.name !== write.name,
    agent: remote.agentId !== write.agentId,
    triggers: remote.triggers.length !== 1 || trigger?.id !== write.triggerId,
  };
  const changes = Object.keys(differences).filter((key) => differences[key as keyof typeof differences]) as Change[];
  const isOurs = stamp?.installation === write.stamp.installation && stamp.slug === write.name;
  const isCurrent = stamp?.digest === write.stamp.digest && stamp.enabled === write.enabled;
  return !isOurs || (changes.length === 0 && !isCurrent) ? [...changes, "stamp"] : changes;
}

/** Tilde's next run, if it shows that Tilde reads the cron otherwise than we do. */
export function wrongNextRun(write: RoutineWrite, remote: RemoteRoutine): Date | undefined {
  const next = write.enabled ? mainTrigger(remote, write.triggerId)?.nextRunAt : undefined;
  return next && !isTick(write.cron, next) ? next : undefined;
}

function sameLabels(a: Record<string, string>, b: Record<string, string>): boolean {
  return Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((key) => a[key] === b[key]);
}
