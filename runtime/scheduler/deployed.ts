// What follows from a routine as Tilde has it. Deploy and status both judge by these.
import { type Cadence, cadenceOf } from "../cadence/cadence.js";
import type { Stamp } from "../model/stamp.js";
import type { Deployed, Target } from "./scheduler.js";

/** The stamp, if it names this installation and the place that the routine has. A copy has the stamp but not the place. */
export function ownStamp({ installation }: Pick<Target, "installation">, { slug, stamp }: Deployed): Stamp | undefined {
  return stamp?.installation === installation && stamp.slug === slug ? stamp : undefined;
}

/** Off, though no deploy switched it off. A lost stamp counts, as the edit that stopped a routine may have cleared it. */
export function isStopped({ enabled, stamp }: Deployed): boolean {
  return !enabled && (stamp?.enabled ?? true);
}

/** When it is due, by what Tilde holds. The stamp's cadence says which firings of a cover count. */
export function deployedCadence({ cron, stamp }: Pick<Deployed, "cron" | "stamp">): Cadence | undefined {
  if (stamp?.cadence) return cadenceOf(stamp.cadence);
  return cron === undefined ? undefined : cadenceOf({ cron, timezone: "UTC" });
}

/**
 * When its cadence took effect. That cannot be after its last write, whatever the clock of the machine that deployed.
 * A cron that was typed into Tilde took effect with that edit, of which the stamp knows nothing.
 */
export function sinceOf({ cron, stamp, changedAt }: Pick<Deployed, "cron" | "stamp" | "changedAt">): Date {
  if (stamp?.cron !== undefined && stamp.cron !== cron) return changedAt;
  const stamped = new Date(stamp?.since ?? changedAt);
  return stamped < changedAt ? stamped : changedAt;
}
