// A REST routine, with its derived ids, triggers and marker, as one whole routine.
import { splitMarker, withMarker } from "../../model/marker.js";
import { splitGuard, withGuard } from "../../model/spare-guard.js";
import type { Stamp } from "../../model/stamp.js";
import type { Alteration, Deployed, Desired } from "../../scheduler/scheduler.js";
import { type Owner, routineIdOf, triggerIdOf } from "./ids.js";
import type { Execution, RemoteRoutine, RemoteTrigger, RoutineWrite } from "./records.js";

/** The stamp, if the routine's id is the one derived from it. A copy has the stamp but not the id. */
export function genuineStamp(owner: Owner, { id, stamp }: RemoteRoutine): Stamp | undefined {
  return stamp && id === routineIdOf(owner, stamp.slug) ? stamp : undefined;
}

/** The trigger that holds a routine's cadence: the one that a deploy made or, if someone replaced it, the first cron. */
export function mainTrigger(owner: Owner, { triggers }: RemoteRoutine, slug: string): RemoteTrigger | undefined {
  const id = triggerIdOf(owner, slug);
  return triggers.find((trigger) => trigger.id === id) ?? triggers.find(({ isEvent }) => !isEvent);
}

function instructionOf({ prompt, guarded }: Pick<Desired, "prompt" | "guarded">, id: string): string {
  return withMarker(guarded ? withGuard(prompt) : prompt, id);
}

export function writeOf(owner: Owner, desired: Desired): RoutineWrite {
  const { slug, cron, enabled, stamp } = desired;
  const id = routineIdOf(owner, slug);
  const instruction = instructionOf(desired, id);
  return {
    id,
    triggerId: triggerIdOf(owner, slug),
    agentId: owner.agentId,
    name: slug,
    instruction,
    cron,
    enabled,
    stamp,
  };
}

/** `slugs` are the source's, by id. An id cannot be read backwards, and a routine may have lost its stamp and its name. */
export function deployedOf(owner: Owner, remote: RemoteRoutine, slugs: ReadonlyMap<string, string>): Deployed {
  const { id, name, stamp, instruction } = remote;
  const slug = slugs.get(id) ?? [stamp?.slug, name].find((guess) => guess && routineIdOf(owner, guess) === id);
  const marker = splitMarker(instruction);
  const text = splitGuard(marker?.prompt ?? instruction);
  const trigger = mainTrigger(owner, remote, slug ?? name);
  const enabled = remote.enabled && (trigger?.enabled ?? true);
  const altered: Record<Alteration, boolean> = {
    marker: instruction.trimEnd() !== instructionOf(text, id),
    name: name !== slug,
    agent: remote.agentId !== owner.agentId,
    triggers: remote.triggers.length !== 1 || trigger?.id !== triggerIdOf(owner, slug ?? name),
  };
  return {
    id,
    slug,
    provenByPlace: slug !== undefined,
    name,
    otherAgent: altered.agent ? remote.agentId : undefined,
    stamp,
    copyOf: marker && marker.routineId !== id ? slugs.get(marker.routineId) : undefined,
    ...text,
    cron: trigger?.cron,
    enabled,
    mayFire: remote.enabled,
    altered: (Object.keys(altered) as Alteration[]).filter((part) => altered[part]),
    nextRunAt: enabled ? trigger?.nextRunAt : undefined,
    lastFiredAt: remote.lastRunAt,
    changedAt: remote.updatedAt,
    edition: `${remote.version}`,
    kept: remote,
  };
}

export function remoteOf({ kept }: Deployed): RemoteRoutine {
  return kept as RemoteRoutine;
}

/** A firing by a trigger that has since been removed still has its delivery's id, if it was an event's. */
export function triggerKindOf(
  { triggers }: RemoteRoutine,
  { triggerId, signalDeliveryId }: Pick<Execution, "triggerId" | "signalDeliveryId">,
): "schedule" | "manual" | "event" {
  if (signalDeliveryId || triggers.some(({ id, isEvent }) => id === triggerId && isEvent)) return "event";
  return triggerId ? "schedule" : "manual";
}
