import pMap from "p-map";
import { shared } from "../base/signals.js";
import { byCodeUnit } from "../base/text.js";
import type { Manifest } from "../model/manifest.js";
import { findDeployed } from "./find.js";
import { missedTicks } from "./missed.js";
import { type Run, readRun } from "./run.js";
import type { StatusOptions } from "./status.js";

export interface RunsOptions extends StatusOptions {
  /** Default: 20. */
  limit?: number | undefined;
}

const MISSED = "Tilde never fired this tick. Check that the agent was enabled, and Tilde's own status.";

/** A routine's recent runs and missed ticks, newest first. */
export async function routineRuns(
  manifest: Manifest,
  slug: string,
  options: RunsOptions = {},
): Promise<{ runs: Run[] }> {
  const { limit = 20, now = new Date() } = options;
  const { scheduler, deployed } = await findDeployed(manifest, slug, options);
  const signal = shared(options.signal);
  const { runs } = await scheduler.listRuns(deployed, { count: limit, now, signal });
  const fired = await pMap(runs.slice(0, limit), (record) => readRun(scheduler, deployed, record, { now, signal }), {
    concurrency: 20,
  });
  const missed = missedTicks(deployed, runs, now, limit).map(
    (tick): Run => ({
      status: "missed",
      trigger: "schedule",
      startedAt: null,
      scheduledAt: tick.toISOString(),
      error: MISSED,
    }),
  );
  const timeOf = ({ startedAt, scheduledAt }: Run): string => startedAt ?? (scheduledAt as string);
  return { runs: [...fired, ...missed].sort((a, b) => byCodeUnit(timeOf(b), timeOf(a))).slice(0, limit) };
}
