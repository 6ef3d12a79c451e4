import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { RoutineError } from "../base/errors.js";
import type { Manifest } from "../model/manifest.js";
import type { Outcome } from "../model/outcome.js";
import { SchedulerError } from "../scheduler/error.js";
import type { StartedRun as Started } from "../scheduler/scheduler.js";
import type { RemoteOptions } from "../tilde/open.js";
import { type Found, findDeployed } from "./find.js";
import type { Owner } from "./owner.js";
import type { Entry } from "./survey.js";
import { detailOf } from "./sync.js";

export interface RunOptions extends RemoteOptions {
  /** Run what Tilde has, even if it differs from the manifest. */
  deployed?: boolean | undefined;
  /** Calls for one routine with the same key start one run. Default: a new key. */
  idempotencyKey?: string | undefined;
  /** Wait for the turn to end. */
  follow?: boolean | undefined;
  /** How long to follow. After that, the status is `running`. Default: 3,630 seconds, or 330 on the REST API. */
  timeoutMs?: number | undefined;
  onStarted?: (run: StartedRun) => void;
}

export interface StartedRun extends Started, Partial<Omit<Outcome, "mayContinue">> {}

const LONGEST_RUN_MS = 300_000;
/** For a run to start, and for its ending to reach Tilde. */
const FOLLOW_SLACK_MS = 30_000;
/** An agent asks for a continuation as its turn ends, so Tilde has queued one by then or never will. */
const CONTINUATION_MS = 5000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 2000];

/** Asks Tilde to run a routine once, through the path that a scheduled tick takes. */
export async function runRoutine(from: Manifest | Owner, slug: string, options: RunOptions = {}): Promise<StartedRun> {
  const found = await findDeployed(from, slug, options);
  const { scheduler, entry } = found;
  requireRunnable(entry, options.deployed ?? false);
  const { deployed } = entry;
  const { signal } = options;
  const run = await scheduler.runNow(deployed, options.idempotencyKey ?? randomUUID(), { signal }).catch((error) => {
    if (!(error instanceof SchedulerError)) throw error;
    const hint = error.transient
      ? `It may have started: look at "openbot routine runs ${slug}" before you run it again.`
      : error.hint;
    throw new RoutineError(
      error.code,
      error.message,
      hint ?? (deployed.mayFire ? undefined : "It is switched off, and Tilde may run only routines that are on."),
    );
  });
  options.onStarted?.(run);
  const { timeoutMs = (scheduler.longestRunMs ?? LONGEST_RUN_MS) + FOLLOW_SLACK_MS } = options;
  return options.follow ? { ...run, ...(await awaitEnding(found, run, timeoutMs, signal)) } : run;
}

/** Throws if a run could not start, or would test another prompt than the source's. */
export function requireRunnable({ slug, cannotRun, sync }: Entry, asDeployed: boolean): void {
  if (cannotRun) throw new RoutineError("agent-not-ready", cannotRun);
  const detail = detailOf(sync);
  if (detail === undefined || asDeployed) return;
  const hint = "Deploy first, so that you test what you wrote, or pass --deployed to run what Tilde has.";
  throw new RoutineError("routine-differs", `The deployed ${slug} differs from its source. ${detail}`, hint);
}

async function awaitEnding(
  { scheduler, entry }: Found,
  run: StartedRun,
  timeoutMs: number,
  outer: AbortSignal | undefined,
): Promise<Omit<Outcome, "mayContinue">> {
  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = outer ? AbortSignal.any([outer, deadline]) : deadline;
  let outcome: Outcome = { status: "running" };
  let endedAt = 0;
  const isOpen = (): boolean =>
    outcome.status === "running" || (outcome.mayContinue === true && performance.now() - endedAt < CONTINUATION_MS);
  for (let pause = FIRST_PAUSE_MS; isOpen() && !deadline.aborted; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    try {
      await setTimeout(pause, undefined, { signal });
      const latest = await scheduler.readRun(entry.deployed, run, { signal, now: new Date() });
      if (latest.status !== outcome.status || latest.turnId !== outcome.turnId) endedAt = performance.now();
      outcome = latest;
    } catch (error) {
      // The run goes on whether or not Tilde answers us.
      if (!deadline.aborted && !(error instanceof SchedulerError && error.transient)) throw error;
    }
  }
  const { mayContinue: _, ...ending } = outcome;
  return ending;
}
