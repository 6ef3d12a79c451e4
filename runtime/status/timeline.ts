// A routine's runs and missed ticks in one order, newest first, with no spare firing among them.
import { DAY_MS } from "../base/time.js";
import { cadenceOf, type Firing } from "../cadence/cadence.js";
import { deployedCadence } from "../scheduler/deployed.js";
import type { RunRecord } from "../scheduler/scheduler.js";
import type { Records } from "./records.js";
import { droppedRun, isLost, missedRun, type Run, timeOf } from "./run.js";
import { firingOf, PATIENCE_MS, ticksBack } from "./ticks.js";

/** A place in the timeline. Reading it may cost a call. */
export interface Moment {
  time: number;
  isTick: boolean;
  /** Undefined if it proves to be a spare of an earlier cadence. */
  read(): Promise<Run | undefined>;
}

export interface Span {
  /** No later tick is judged. The records must reach up to it. */
  upTo: number;
  /** How many missed ticks are wanted. */
  misses: number;
}

export async function* timelineOf(records: Records, span: Span): AsyncGenerator<Moment> {
  const { entry, now } = records;
  const { deployed, since } = entry;
  const cadence = deployed.enabled ? deployedCadence(deployed) : undefined;
  const judged = now.getTime() - PATIENCE_MS;
  let { upTo, misses } = span;
  /** The ticks after a time that are old enough to judge, and that no record has yet accounted for. */
  const openAfter = (time: number, count: number): Date[] =>
    cadence ? ticksBack(cadence, Math.min(upTo, judged), Math.max(time, since.getTime()), count) : [];
  const missedOf = (ticks: Date[]): Moment[] => {
    const moments = ticks.slice(0, misses).map((tick) => missedMoment(tick, deployed.cron));
    misses -= moments.length;
    return moments;
  };
  /** Runs that no cron fired, which wait until the ticks after them are judged. */
  let waiting: Moment[] = [];

  for await (const record of records) {
    const firing = await settledFiring(records, record);
    const moment = momentOf(records, record, firing?.time);
    if (!firing) {
      if (waiting.length > 0 || openAfter(moment.time, Math.min(misses, 1)).length > 0) waiting.push(moment);
      else yield moment;
      continue;
    }
    const fired = firing.time.getTime();
    const batch = waiting;
    waiting = [];
    if (!cadence || ticksBack(cadence, upTo, Math.max(fired, since.getTime()), 1).length === 0) {
      if (!firing.isSpare) batch.push(moment);
    } else {
      // After an outage, a firing can run for a later tick than the one it bears. Only the run can say so.
      const run = await records.read(record);
      const ranFor = Date.parse(run.scheduledAt as string);
      const isRun = !firing.isSpare || (ranFor !== fired && run.skipped !== "not-due");
      const lost = openAfter(fired - 1, misses + 1).filter((tick) => tick.getTime() !== ranFor);
      batch.push(...missedOf(lost), ...(isRun ? [{ ...moment, time: timeOf(run) }] : []));
    }
    upTo = Math.min(upTo, fired - 1);
    yield* batch.sort(newestFirst);
  }
  yield* [...waiting, ...missedOf(openAfter(keptFrom(records), misses))].sort(newestFirst);
}

/**
 * Before its oldest record, Tilde may have fired a routine and dropped the record. That cannot be so after the last
 * firing that the routine itself shows, nor if it has never fired. Spares alone do not vouch for the day before them,
 * or the first of them would hide a routine's first tick.
 */
export function keptFrom({ listed, entry }: Records): number {
  const oldest = listed.at(-1)?.startedAt.getTime() ?? Number.POSITIVE_INFINITY;
  const fired = listed.filter(({ trigger }) => trigger === "schedule");
  if (fired.length === 0) return Math.min(oldest, entry.deployed.lastFiredAt?.getTime() ?? 0);
  return fired.every((record) => firingOf(entry, record)?.isSpare) ? oldest - DAY_MS : oldest;
}

/** Whether a late spare was the catch-up for a tick shows only in what the agent made of it. */
async function settledFiring(records: Records, record: RunRecord): Promise<Firing | undefined> {
  const firing = firingOf(records.entry, record);
  if (!firing?.catchesUp) return firing;
  const { scheduledAt } = await records.read(record);
  return scheduledAt === firing.catchesUp.toISOString() ? { time: firing.catchesUp, isSpare: false } : firing;
}

function momentOf(records: Records, record: RunRecord, tick: Date | undefined): Moment {
  const { deployed, since } = records.entry;
  return {
    time: Math.max(record.startedAt.getTime(), tick?.getTime() ?? 0),
    isTick: record.trigger === "schedule",
    async read() {
      const run = await records.read(record);
      if (!tick) return run.skipped === "not-due" ? undefined : run;
      if (record.startedAt >= since) return run.skipped === "not-due" ? droppedRun(run) : run;
      // The cadence of that time is not known, but one that was only switched off and on is still the same.
      const wasSpare =
        run.skipped === "not-due" || (isLost(run) && deployedCadence(deployed)?.firingOf(record.startedAt).isSpare);
      return wasSpare ? undefined : run;
    },
  };
}

function missedMoment(tick: Date, cron: string | undefined): Moment {
  const isCovered = cron !== undefined && cadenceOf({ cron, timezone: "UTC" }).isDue(tick);
  const run = missedRun(tick, isCovered ? "not-fired" : "not-in-cover");
  return { time: tick.getTime(), isTick: true, read: async () => run };
}

function newestFirst(a: Moment, b: Moment): number {
  return b.time - a.time;
}
