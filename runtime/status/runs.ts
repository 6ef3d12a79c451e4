import pMap from "p-map";
import { shared } from "../base/signals.js";
import type { Manifest } from "../model/manifest.js";
import { deployedCadence } from "../scheduler/deployed.js";
import type { Scheduler } from "../scheduler/scheduler.js";
import { findDeployed } from "./find.js";
import type { Owner } from "./owner.js";
import { type Reading, Records } from "./records.js";
import type { Run } from "./run.js";
import type { StatusOptions } from "./status.js";
import type { DeployedEntry } from "./survey.js";
import { ticksBack } from "./ticks.js";
import { keptFrom, type Moment, timelineOf } from "./timeline.js";

export interface RunsOptions extends StatusOptions {
  /** Default: 20. */
  limit?: number | undefined;
}

/** A time in which no tick is judged. With no `from` it has no start, and with no `to` it lasts. */
export interface Gap {
  /** `changed`: the cadence changed, or was switched on, at `to`. */
  why: "off" | "changed" | "not-kept";
  from?: string;
  to?: string;
}

export interface RunsQuery extends Reading {
  limit: number;
  /** The `before` of the page above. */
  before?: string | undefined;
}

export interface RunsPage {
  /** Newest first. Runs that share one instant stay on one page, so there may be more than `limit`. */
  runs: Run[];
  gaps: Gap[];
  /** Asks for the next page, if there is one. It is a time in ISO 8601. */
  before?: string;
}

const CONCURRENCY = 20;

/** A routine's recent runs and missed ticks, newest first, and the zone of its cadence. */
export async function routineRuns(
  from: Manifest | Owner,
  slug: string,
  options: RunsOptions = {},
): Promise<{ runs: Run[]; gaps: Gap[]; timezone: string }> {
  const { limit = 20, now = new Date() } = options;
  const { scheduler, entry } = await findDeployed(from, slug, options);
  const { runs, gaps } = await readRuns(scheduler, entry, { limit, now, signal: shared(options.signal) });
  return { runs: runs.slice(0, limit), gaps, timezone: deployedCadence(entry.deployed)?.timezone ?? "UTC" };
}

export async function readRuns(scheduler: Scheduler, entry: DeployedEntry, query: RunsQuery): Promise<RunsPage> {
  const { limit, now, signal } = query;
  const cadence = deployedCadence(entry.deployed);
  const top = query.before === undefined ? undefined : new Date(query.before);
  // The run of a tick on this page can have started at any time before the next tick.
  const before = top && (cadence?.next(top) ?? top);
  const count = (limit + 1) * (cadence?.hasSpares ? 2 : 1);
  const records = new Records(scheduler, entry, { count, before, now, signal });
  const upTo = Math.min(now.getTime(), before ? before.getTime() - 1 : Number.POSITIVE_INFINITY);
  const moments = timelineOf(records, { upTo, misses: limit + 2 });
  const runs: Run[] = [];
  let next = await moments.next();
  let bottom: number | undefined;
  while (!next.done && runs.length < limit) {
    const batch: Moment[] = [];
    for (; !next.done && (runs.length + batch.length < limit || next.value.time === bottom); ) {
      if (!top || next.value.time < top.getTime()) batch.push(next.value);
      bottom = batch.at(-1)?.time ?? bottom;
      next = await moments.next();
    }
    const read = await pMap(batch, (moment) => moment.read(), { concurrency: CONCURRENCY });
    runs.push(...read.filter((run) => run !== undefined));
  }
  if (next.done || bottom === undefined) return { runs, gaps: gapsOf(records, top, undefined) };
  return { runs, gaps: gapsOf(records, top, new Date(bottom)), before: new Date(bottom).toISOString() };
}

/** The gaps that belong on a page from `top` down to `bottom`. The first has no top, and the last no bottom. */
function gapsOf(records: Records, top: Date | undefined, bottom: Date | undefined): Gap[] {
  const { deployed, since } = records.entry;
  const gaps: Gap[] = [];
  if (!top && !deployed.enabled) gaps.push({ why: "off", from: deployed.changedAt.toISOString() });
  const earlier = records.listed.find(({ startedAt }) => startedAt < since)?.startedAt;
  if (earlier && (!top || since <= top) && (!bottom || bottom < since))
    gaps.push({ why: "changed", from: earlier.toISOString(), to: since.toISOString() });
  const cadence = deployedCadence(deployed);
  const kept = Math.min(keptFrom(records), top?.getTime() ?? Number.POSITIVE_INFINITY);
  const first = records.listed.findLast(({ trigger }) => trigger === "schedule");
  // The oldest record accounts for its own tick.
  const end = first && cadence ? Math.min(kept, cadence.firingOf(first.startedAt).time.getTime() - 1) : kept;
  if (!bottom && cadence && ticksBack(cadence, end, since.getTime(), 1).length > 0)
    gaps.push({ why: "not-kept", from: since.toISOString(), to: new Date(kept).toISOString() });
  return gaps;
}
