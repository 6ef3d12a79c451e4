// What a routine's latest runs say of its health, for as few calls as will tell.
import { DAY_MS, MINUTE_MS } from "../base/time.js";
import { ABANDONED_MS, isFailure } from "../model/outcome.js";
import { deployedCadence } from "../scheduler/deployed.js";
import type { Deployed, Scheduler } from "../scheduler/scheduler.js";
import { causeOf, type Reading, Records } from "./records.js";
import { type Run, runOf, timeOf, UNREADABLE } from "./run.js";
import { undroppedSpare } from "./spares.js";
import type { DeployedEntry, Entry } from "./survey.js";
import { firingOf, PATIENCE_MS } from "./ticks.js";
import { type Moment, timelineOf } from "./timeline.js";

export interface History {
  /** The last run that ended. A skip that stands for no work never hides a failure before it. */
  lastRun: Run | null;
  liveRun: Run | undefined;
  /** How its latest tick went, whatever has been run by hand since. */
  lastTick: Run | undefined;
  /** The latest of its recent runs whose ending Tilde does not have. */
  unknownRun: Run | undefined;
  undroppedSpare: Run | undefined;
  /** Failed runs in a row, up to `MOST_FAILURES`. */
  failures: number;
  /** Why some of it could not be read. */
  unreadable: string | undefined;
  /** What was read stands for this, and until this time. */
  basis: string;
  goodUntil: number;
}

export interface HistoryOptions extends Reading {
  /** The routine's last history, which saves counting its failures again. */
  previous?: History | undefined;
}

export const MOST_FAILURES = 50;
/** Room for an hour of runs that hang, one a minute, before the failures. */
const MOST_READ = ABANDONED_MS / MINUTE_MS + 2 * MOST_FAILURES;
/** How many of the last day's runs are read even when the last of them has told enough. */
const RECENT = 5;
const LISTED = 10;
const LARGEST_BATCH = 16;

/** Tilde's failure to answer is part of the result, not a rejection. */
export async function readHistory(
  scheduler: Scheduler,
  entry: DeployedEntry,
  { now, signal, previous }: HistoryOptions,
): Promise<History> {
  const records = new Records(scheduler, entry, { count: LISTED, now, signal });
  const runs: Run[] = [];
  let spare: Run | undefined;
  let unreadable: string | undefined;
  try {
    await readLatest(records, runs, previous);
    if (entry.deployed.mayFire) spare = await undroppedSpare(records);
    runs.push(...unrecordedRun(records));
  } catch (error) {
    unreadable = causeOf(error);
  }
  runs.sort((a, b) => timeOf(b) - timeOf(a));
  const ended = runs.filter(({ status, reason }) => !["running", "missed"].includes(status) && reason !== UNREADABLE);
  const telling = ended.find(isTelling);
  const shown = ended.find(({ skipped }) => skipped !== "duplicate-tick") ?? ended[0];
  const history = {
    lastRun: telling && isFailure(telling) ? telling : (shown ?? null),
    liveRun: runs.find(({ status }) => status === "running"),
    lastTick: lastTickOf(runs, entry),
    unknownRun: ended.find(({ status }) => status === "unknown"),
    undroppedSpare: spare,
    failures: streakOf(runs, previous).failures,
    unreadable: unreadable ?? runs.find(({ reason }) => reason === UNREADABLE)?.error,
  };
  return { ...history, basis: basisOf(entry.deployed), goodUntil: goodUntil(history, entry.deployed, now) };
}

/** Whether reading it again could show something new. A run that someone starts by hand shows only on reading. */
export function isOutdated(history: History, { deployed }: Pick<Entry, "deployed">, now: Date): boolean {
  return !deployed || history.basis !== basisOf(deployed) || now.getTime() >= history.goodUntil;
}

/** Adds to `runs` as it goes, so that what was read is kept if Tilde then fails. */
async function readLatest(records: Records, runs: Run[], previous: History | undefined): Promise<void> {
  const { entry, now } = records;
  const moments = timelineOf(records, { upTo: now.getTime(), misses: 1 });
  let next = await moments.next();
  for (let size = 1, taken = 0; !next.done && taken < MOST_READ; size = Math.min(size * 2, LARGEST_BATCH)) {
    const wanted = streakOf(runs, previous).isWhole ? 0 : size;
    let needsTick = !lastTickOf(runs, entry);
    const batch: Moment[] = [];
    for (; !next.done; next = await moments.next()) {
      const { time, isTick } = next.value;
      const isNeeded = batch.length < wanted || (taken < RECENT && time > now.getTime() - DAY_MS);
      // Runs are passed over only once the count of failures is whole.
      if (!isNeeded && !(wanted === 0 && needsTick && time >= entry.since.getTime())) break;
      if (!isNeeded && !isTick) continue;
      batch.push(next.value);
      needsTick &&= !isTick;
      taken++;
    }
    if (batch.length === 0) return;
    runs.push(...(await Promise.all(batch.map((moment) => moment.read()))).filter((run) => run !== undefined));
  }
}

/** Whether a run says if the routine works. One that is live, or that gave way to another, does not. */
function isTelling({ status, skipped }: Run): boolean {
  if (status === "skipped") return skipped === "late" || skipped === "declined";
  return status !== "running" && status !== "missed";
}

/** A stamp of release 0.1.0 has no `since`. The last write stands in for it, and that may be the last firing's own. */
function lastTickOf(runs: Run[], { since, deployed }: DeployedEntry): Run | undefined {
  const tick = runs.find(({ trigger, skipped }) => trigger === "schedule" && skipped !== "duplicate-tick");
  return tick && (timeOf(tick) >= since.getTime() || !deployed.stamp?.since) ? tick : undefined;
}

function streakOf(runs: Run[], previous: History | undefined): { failures: number; isWhole: boolean } {
  const counted = previous?.failures && !previous.unreadable ? previous.lastRun : undefined;
  let failures = 0;
  for (const run of runs.filter(isTelling)) {
    if (!isFailure(run)) return { failures, isWhole: true };
    if (previous && counted && run.sessionId === counted.sessionId && run.invocationId === counted.invocationId)
      return { failures: Math.min(failures + previous.failures, MOST_FAILURES), isWhole: true };
    if (++failures === MOST_FAILURES) return { failures, isWhole: true };
  }
  return { failures, isWhole: false };
}

/** The routine says that it fired, and Tilde lists no such run. */
function unrecordedRun({ entry, listed, isAll, now }: Records): Run[] {
  const startedAt = entry.deployed.lastFiredAt;
  if (!startedAt || !isAll || listed.length > 0 || startedAt.getTime() > now.getTime() - PATIENCE_MS) return [];
  const record = { trigger: "schedule" as const, startedAt, sessionId: undefined, invocationId: undefined, kept: null };
  const firing = firingOf(entry, record);
  return firing?.isSpare ? [] : [runOf(record, firing, { status: "unknown" })];
}

function basisOf({ id, edition, lastFiredAt }: Deployed): string {
  return `${id} ${edition} ${lastFiredAt?.getTime()}`;
}

/** A missed tick changes nothing in Tilde's list of routines, and nor does a run's ending or its continuation. */
function goodUntil(history: Omit<History, "basis" | "goodUntil">, deployed: Deployed, now: Date): number {
  const { lastRun, lastTick, liveRun, unreadable } = history;
  if (liveRun || unreadable) return now.getTime();
  if (lastRun && isFailure(lastRun) && timeOf(lastRun) > now.getTime() - ABANDONED_MS) return now.getTime() + MINUTE_MS;
  const judged = Math.max(now.getTime() - PATIENCE_MS, lastTick ? timeOf(lastTick) : 0);
  const tick = deployed.enabled ? deployedCadence(deployed)?.next(new Date(judged)) : undefined;
  return tick ? tick.getTime() + PATIENCE_MS : Number.POSITIVE_INFINITY;
}
