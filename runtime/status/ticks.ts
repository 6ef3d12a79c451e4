// What a deployed routine's cadence says of Tilde's firings, past and to come.
import { MINUTE_MS } from "../base/time.js";
import { type Cadence, cadenceOf, type Firing } from "../cadence/cadence.js";
import { deployedCadence } from "../scheduler/deployed.js";
import type { Deployed, RunRecord } from "../scheduler/scheduler.js";
import type { DeployedEntry } from "./survey.js";

/** A tick younger than this may still fire. */
export const PATIENCE_MS = 5 * MINUTE_MS;
/** How many firings a search looks at: more than a day of one every minute. */
const SEARCHED = 1500;

/** The cron that Tilde holds. It is the cadence's cover, unless someone edited it or the zone's rules have changed. */
function storedCover({ cron }: Deployed): Cadence | undefined {
  return cron === undefined ? undefined : cadenceOf({ cron, timezone: "UTC" });
}

/** The cadence that Tilde is running, if it is running one. */
export function activeCadence(deployed: Deployed): Cadence | undefined {
  if (!deployed.enabled) return undefined;
  const cadence = deployedCadence(deployed);
  return cadence?.cover === deployed.cron ? cadence : storedCover(deployed);
}

/** Which firing of the stored cover a record stands for, going by its start. Undefined unless the cron fired it. */
export function firingOf(
  { deployed, since }: DeployedEntry,
  { trigger, startedAt }: Pick<RunRecord, "trigger" | "startedAt">,
): Firing | undefined {
  const cadence = deployedCadence(deployed);
  if (trigger !== "schedule" || !cadence) return undefined;
  const stored = storedCover(deployed);
  if (!stored || stored.cron === cadence.cover || startedAt < since) return cadence.firingOf(startedAt, since);
  const { time } = stored.firingOf(startedAt);
  return { time, isSpare: !cadence.isDue(time) };
}

/** The next due tick at which Tilde will fire. */
export function nextRunOf(deployed: Deployed, now: Date): Date | undefined {
  const { nextRunAt, stamp } = deployed;
  const [cadence, stored] = [deployedCadence(deployed), storedCover(deployed)];
  if (!nextRunAt || !cadence || !stored) return nextRunAt;
  const isOverdue = nextRunAt.getTime() < now.getTime() - PATIENCE_MS;
  if (!stamp?.cadence && !isOverdue) return nextRunAt;
  let tick = isOverdue ? now : new Date(nextRunAt.getTime() - MINUTE_MS);
  for (let looked = 0; looked < SEARCHED; looked++) {
    tick = cadence.next(tick);
    if (stored.isDue(tick)) return tick;
  }
  return undefined;
}

/** The cover's latest spare firing at or before `time`, under the present cadence. */
export function lastSpareOf({ deployed, since }: DeployedEntry, time: Date): Date | undefined {
  const [cadence, stored] = [deployedCadence(deployed), storedCover(deployed)];
  if (!cadence?.hasSpares || !stored) return undefined;
  for (let firing = stored.previous(time), looked = 0; firing > since && looked < SEARCHED; looked++) {
    if (!cadence.isDue(firing)) return firing;
    firing = stored.previous(new Date(firing.getTime() - 1));
  }
  return undefined;
}

/** The latest `count` ticks that are after `after` and not after `upTo`, newest first. */
export function ticksBack(cadence: Cadence, upTo: number, after: number, count: number): Date[] {
  const ticks: Date[] = [];
  for (let time = upTo; ticks.length < count && time > after; ) {
    const tick = cadence.previous(new Date(time));
    if (tick.getTime() > after) ticks.push(tick);
    time = tick.getTime() - 1;
  }
  return ticks;
}
