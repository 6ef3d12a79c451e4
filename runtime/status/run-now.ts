import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { RoutineError } from "../base/errors.js";
import type { Manifest } from "../model/manifest.js";
import { promptOf } from "../model/marker.js";
import { SchedulerError } from "../scheduler/error.js";
import type { RemoteOptions } from "../tilde/open.js";
import { runIdOf } from "../tilde/rest/ids.js";
import type { CallOptions, RestClient } from "../tilde/rest/records.js";
import { notReady } from "./agent.js";
import { type Deployed, findDeployed } from "./deployed.js";
import { outcomeOf, outcomeOfTurns, type RunOutcome } from "./run.js";
import { syncOf } from "./sync.js";

export interface RunOptions extends RemoteOptions {
  /** Run what Tilde has, even if it differs from the manifest. */
  deployed?: boolean | undefined;
  /** Calls for one routine with the same key start one run. Default: a new key. */
  idempotencyKey?: string | undefined;
  /** Wait for the turn to end. */
  follow?: boolean | undefined;
  /** How long to follow. After that, the status is `running`. Default: 330 seconds. */
  timeoutMs?: number | undefined;
  onStarted?: (run: StartedRun) => void;
}

export interface StartedRun extends Partial<RunOutcome> {
  routineId: string;
  runId: string;
  sessionId: string;
}

const FOLLOW_MS = 330_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 2000];

/** Asks Tilde to run a routine once, through the path that a scheduled tick takes. */
export async function runRoutine(manifest: Manifest, slug: string, options: RunOptions = {}): Promise<StartedRun> {
  const deployed = await findDeployed(manifest, slug, options);
  requireRunnable(deployed, slug, options.deployed ?? false);
  const { scheduler, remote } = deployed;
  const { signal } = deployed.call;
  const runId = runIdOf(remote.id, options.idempotencyKey ?? randomUUID());
  const sessionId = await scheduler
    .startRun(remote.id, runId, { signal, prompts: [promptOf(remote.instruction)] })
    .catch((error) => {
      if (!(error instanceof SchedulerError)) throw error;
      const hint = error.transient
        ? `It may have started: look at "openbot routine runs ${slug}" before you run it again.`
        : error.hint;
      throw new RoutineError(
        error.code,
        error.message,
        hint ?? (remote.enabled ? undefined : "It is switched off, and Tilde may run only routines that are on."),
      );
    });
  const run: StartedRun = { routineId: remote.id, runId, sessionId };
  options.onStarted?.(run);
  return options.follow ? { ...run, ...(await follow(scheduler, run, options.timeoutMs ?? FOLLOW_MS, signal)) } : run;
}

function requireRunnable({ agent, step }: Deployed, slug: string, asDeployed: boolean): void {
  const problem = notReady(agent);
  if (problem) throw new RoutineError("agent-not-ready", problem);
  const { detail } = syncOf(step);
  if (detail === undefined || asDeployed) return;
  const hint = "Deploy first, so that you test what you wrote, or pass --deployed to run what Tilde has.";
  throw new RoutineError("routine-differs", `The deployed ${slug} differs from its source. ${detail}`, hint);
}

/** Where a run stands now. */
export async function runProgress(
  scheduler: RestClient,
  { routineId, sessionId }: Omit<StartedRun, "runId">,
  call: CallOptions,
): Promise<RunOutcome> {
  const outcome = outcomeOfTurns(await scheduler.listTurns(sessionId, call));
  if (outcome) return outcome;
  // A run that Tilde could not hand off has no turn, and never will.
  const execution = (await scheduler.listExecutions(routineId, { count: 1, sessionId, ...call })).find(
    (row) => row.sessionId === sessionId,
  );
  return execution?.errorText ? outcomeOf(execution, [], new Date()) : { status: "running" };
}

async function follow(
  scheduler: RestClient,
  run: StartedRun,
  timeoutMs: number,
  outer: AbortSignal | undefined,
): Promise<RunOutcome> {
  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = outer ? AbortSignal.any([outer, deadline]) : deadline;
  let outcome: RunOutcome = { status: "running" };
  for (
    let pause = FIRST_PAUSE_MS;
    outcome.status === "running" && !deadline.aborted;
    pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)
  ) {
    try {
      await setTimeout(pause, undefined, { signal });
      outcome = await runProgress(scheduler, run, { signal });
    } catch (error) {
      // The run goes on whether or not Tilde answers us.
      if (!deadline.aborted && !(error instanceof SchedulerError && error.transient)) throw error;
    }
  }
  return outcome;
}
