import type { SkipReason } from "../model/ending.js";
import type { Firing, FiringArrival } from "./arrival.js";
import type { Intake } from "./intake.js";
import { RECORD_TTL_MS } from "./records.js";

/** A run's records outlast the time in which its tick could still start. */
export function recordTtlMs({ trigger, cadence, time }: Firing): number {
  return RECORD_TTL_MS + (trigger === "schedule" ? Math.ceil(cadence.graceMs(time)) : 0);
}

/** A late spare becomes the tick that it may be catching up, if that can still run. If not, it stays a spare. */
export async function caughtUp(intake: Intake, arrival: FiringArrival, firing: Firing): Promise<Firing> {
  if (!firing.catchesUp) return firing;
  const tick = { ...firing, time: firing.catchesUp, isSpare: false };
  return (await misfireOf(intake, arrival, tick)) ? firing : tick;
}

/** Why a firing must not run, if it must not. */
export async function misfireOf(
  intake: Intake,
  arrival: FiringArrival,
  firing: Firing,
): Promise<SkipReason | undefined> {
  const { trigger, cadence, time } = firing;
  if (firing.isSpare) return "not-due";
  if (firing.isOff && (trigger !== "manual" || firing.isPresumed)) return "disabled";
  const occasion = trigger === "schedule" ? time.toISOString() : firing.requestKey;
  if (occasion === undefined) return undefined;
  if (trigger === "schedule" && Date.now() - time.getTime() > cadence.graceMs(time)) return "late";
  // The tick stays with this session even if this delivery gives up: a release could land after a redelivery began.
  const key = `tick-${intake.digest(arrival.routineId, occasion)}`;
  const { owner } = await intake.claims.settle(key, recordTtlMs(firing), { owner: arrival.sessionKey });
  return owner === arrival.sessionKey ? undefined : "duplicate-tick";
}
