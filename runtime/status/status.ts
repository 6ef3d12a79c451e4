import pMap from "p-map";
import { shared } from "../base/signals.js";
import { byCodeUnit, printable } from "../base/text.js";
import { MINUTE_MS } from "../base/time.js";
import { cadenceOf } from "../cadence/cadence.js";
import { planSteps } from "../deploy/plan-steps.js";
import type { Step } from "../deploy/step.js";
import type { Manifest, Routine } from "../model/manifest.js";
import { ABANDONED_MS, isFailure } from "../model/outcome.js";
import { deployedCadence } from "../scheduler/deployed.js";
import type { CallOptions, Deployed, Scheduler, Target } from "../scheduler/scheduler.js";
import { openScheduler, type RemoteOptions } from "../tilde/open.js";
import { missedTicks } from "./missed.js";
import { type Run, readRun } from "./run.js";
import { type Sync, strayOf, syncOf } from "./sync.js";

export interface StatusOptions extends RemoteOptions {
  /** Default: the present. */
  now?: Date | undefined;
}

/** It holds no prompt. */
export interface RoutineStatus {
  slug: string;
  agentId: string;
  /** The source's, or an orphan's own. Null if that is no cron that a routine could have. */
  cron: string | null;
  timezone: string;
  /** The cadence in words. */
  description: string;
  /** As the source has it, or an orphan in Tilde. */
  enabled: boolean;
  state: Sync["state"] | "error";
  detail?: string;
  /** Null if Tilde will not run it. */
  nextRunAt: string | null;
  /** The cron that Tilde is running, if it is running one. */
  activeCron: string | null;
  /** The last run that ended. */
  lastRun: Run | null;
  /** Its latest tick, if that never fired and no run has started since. */
  missedAt?: string;
  labels: Record<string, string>;
  /** Its file, from the project root. */
  source: string | null;
}

export interface Status {
  target: Target;
  /** What is wrong beyond any one routine: the agent is not ready, or has a stray copy of a routine. */
  agentProblems: string[];
  routines: RoutineStatus[];
}

const CONCURRENCY = 48;
/** How far back to look for a run that ended. */
const LOOK_BACK = 10;

/** The manifest beside Tilde: each routine's state, next run and last run. */
export async function routineStatus(manifest: Manifest, options: StatusOptions = {}): Promise<Status> {
  const scheduler = await openScheduler(manifest, options);
  const { target, agent } = scheduler;
  const call = { now: options.now ?? new Date(), signal: shared(options.signal) };
  const sources = new Map(manifest.routines.map((routine) => [routine.slug, routine]));
  const steps = planSteps(manifest, await scheduler.list(call));
  const strays = steps.map(
    (step) => strayOf(step) && `The routine ${printable(step.deployed?.id ?? "")} ${strayOf(step)}`,
  );
  const routines = await pMap(
    steps.filter(({ slug }) => slug !== undefined),
    async (step) => {
      const history = step.deployed && (await readHistory(scheduler, step.deployed, call));
      return describe(step, sources.get(step.slug as string), manifest, history);
    },
    { concurrency: CONCURRENCY },
  );
  return {
    target,
    agentProblems: [agent.cannotRun, agent.onLaptop, ...strays].filter((problem) => problem !== undefined),
    routines: routines.sort((a, b) => byCodeUnit(a.slug, b.slug)),
  };
}

type History = Pick<RoutineStatus, "lastRun" | "missedAt">;

async function readHistory(
  scheduler: Scheduler,
  routine: Deployed,
  call: CallOptions & { now: Date },
): Promise<History> {
  const { runs } = await scheduler.listRuns(routine, { ...call, count: LOOK_BACK });
  const [missed] = missedTicks(routine, runs, call.now, 1);
  const history: History = { lastRun: null };
  if (missed && missed > (runs[0]?.startedAt ?? 0)) history.missedAt = missed.toISOString();
  for (const record of runs.slice(0, LOOK_BACK)) {
    const run = await readRun(scheduler, routine, record, call);
    if (run.status === "running") continue;
    // A second firing of one tick must not hide how the first went.
    if (run.skipped !== "duplicate-tick") return { ...history, lastRun: run };
    history.lastRun ??= run;
  }
  if (history.lastRun || runs.length < LOOK_BACK) return history;
  // A frequent routine whose turns all hang may show it only in a run that is old enough to count as abandoned.
  const older = await scheduler.listRuns(routine, { ...call, count: ABANDONED_MS / MINUTE_MS + LOOK_BACK });
  for (const record of older.runs.slice(LOOK_BACK)) {
    const run = await readRun(scheduler, routine, record, call);
    if (run.status !== "running") return { ...history, lastRun: run };
  }
  return history;
}

function describe(
  step: Step,
  routine: Routine | undefined,
  { agentId, agentDir }: Manifest,
  history: History | undefined,
): RoutineStatus {
  const { deployed } = step;
  const { state, detail } = syncOf(step);
  const cadence = routine ? cadenceOf(routine) : deployed && deployedCadence(deployed);
  return {
    slug: step.slug as string,
    agentId,
    cron: cadence?.cron ?? null,
    timezone: cadence?.timezone ?? "UTC",
    description: cadence?.describe() ?? "Unknown",
    enabled: routine?.enabled ?? deployed?.enabled ?? false,
    state: state === "reconciled" && history?.lastRun && isFailure(history.lastRun) ? "error" : state,
    ...(detail && { detail }),
    nextRunAt: deployed?.nextRunAt?.toISOString() ?? null,
    activeCron: (deployed?.enabled && deployed.cron) || null,
    lastRun: null,
    ...history,
    labels: routine?.labels ?? deployed?.stamp?.labels ?? {},
    source: routine ? `${agentDir}/${routine.source}` : null,
  };
}
