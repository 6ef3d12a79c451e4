// A routine's runs and missed ticks in one order, newest first, with no spare firing among them.
import { cadenceOf } from "../cadence/cadence.js";
import { deployedCadence } from "../scheduler/deployed.js";
import type { RunRecord } from "../scheduler/scheduler.js";
import type { Records } from "./records.js";
import { droppedRun, missedRun, type Run, timeOf } from "./run.js";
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
    const firing = firingOf(entry, record);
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
 * firing that the routine itself shows, nor if it has never fired.
 */
export function keptFrom({ listed, entry: { deployed } }: Records): number {
  const oldest = listed.at(-1)?.startedAt.getTime() ?? Number.POSITIVE_INFINITY;
  if (listed.some(({ trigger }) => trigger === "schedule")) return oldest;
  return Math.min(oldest, deployed.lastFiredAt?.getTime() ?? 0);
}

function momentOf(records: Records, record: RunRecord, tick: Date | undefined): Moment {
  return {
    time: Math.max(record.startedAt.getTime(), tick?.getTime() ?? 0),
    isTick: record.trigger === "schedule",
    async read() {
      const run = await records.read(record);
      if (run.skipped !== "not-due") return run;
      return tick && record.startedAt >= records.entry.since ? droppedRun(run) : undefined;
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
