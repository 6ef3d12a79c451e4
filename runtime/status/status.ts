import pMap from "p-map";
import { byCodeUnit, printable } from "../base/text.js";
import { MINUTE_MS } from "../base/time.js";
import { describeCron } from "../cadence/describe.js";
import type { Step } from "../deploy/decide.js";
import { planSteps } from "../deploy/plan-steps.js";
import type { Manifest, Routine } from "../model/manifest.js";
import { type Connection, connect, type RemoteOptions, type Target } from "../tilde/open.js";
import type { RemoteRoutine } from "../tilde/rest/records.js";
import { notReady, tunnelled } from "./agent.js";
import { missedTicks } from "./missed.js";
import { ABANDONED_MS, isFailure, type Run, readRun } from "./run.js";
import { type Sync, syncOf } from "./sync.js";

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
  timezone: "UTC";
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
  const connection = await connect(manifest, options);
  const { scheduler, target, agent, call } = connection;
  const now = options.now ?? new Date();
  const sources = new Map(manifest.routines.map((routine) => [routine.slug, routine]));
  const steps = planSteps(target, manifest, await scheduler.listRoutines(call), {});
  const strays = steps.flatMap(({ action: { id, warning, reason } }) =>
    warning ? `The routine ${printable(id)} is ${reason}. Remove it in Tilde.` : [],
  );
  const routines = await pMap(
    steps.filter(({ action }) => action.slug !== undefined),
    async (step) => {
      const history = step.remote && (await readHistory(connection, step.remote, now));
      return describe(step, sources.get(step.action.slug as string), manifest, history);
    },
    { concurrency: CONCURRENCY },
  );
  return {
    target,
    agentProblems: [notReady(agent), tunnelled(agent), ...strays].filter((problem) => problem !== undefined),
    routines: routines.sort((a, b) => byCodeUnit(a.slug, b.slug)),
  };
}

type History = Pick<RoutineStatus, "lastRun" | "missedAt">;

async function readHistory(
  { scheduler, call: { signal } }: Connection,
  remote: RemoteRoutine,
  now: Date,
): Promise<History> {
  const executions = await scheduler.listExecutions(remote.id, { count: LOOK_BACK, signal });
  const [missed] = missedTicks(remote, executions, now, 1);
  const history: History = { lastRun: null };
  if (missed && missed > (executions[0]?.startedAt ?? 0)) history.missedAt = missed.toISOString();
  for (const execution of executions.slice(0, LOOK_BACK)) {
    const run = await readRun(scheduler, remote, execution, now, { signal });
    if (run.status === "running") continue;
    // A second firing of one tick must not hide how the first went.
    if (run.skipped !== "duplicate-tick") return { ...history, lastRun: run };
    history.lastRun ??= run;
  }
  if (history.lastRun || executions.length < LOOK_BACK) return history;
  // A frequent routine whose turns all hang may show it only in a run that is old enough to count as abandoned.
  const older = await scheduler.listExecutions(remote.id, { count: ABANDONED_MS / MINUTE_MS + LOOK_BACK, signal });
  for (const execution of older.slice(LOOK_BACK)) {
    const run = await readRun(scheduler, remote, execution, now, { signal });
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
  const { remote, action } = step;
  const { state, detail } = syncOf(step);
  const active = remote?.enabled ? remote.triggers.find(({ enabled }) => enabled) : undefined;
  const cron = routine?.cron ?? remote?.triggers[0]?.cron ?? null;
  return {
    slug: action.slug as string,
    agentId,
    cron,
    timezone: "UTC",
    description: cron ? describeCron(cron) : "Unknown",
    enabled: routine?.enabled ?? active !== undefined,
    state: state === "reconciled" && history?.lastRun && isFailure(history.lastRun) ? "error" : state,
    ...(detail && { detail }),
    nextRunAt: active?.nextRunAt?.toISOString() ?? null,
    activeCron: active?.cron ?? null,
    lastRun: null,
    ...history,
    labels: routine?.labels ?? remote?.stamp?.labels ?? {},
    source: routine ? `${agentDir}/${routine.source}` : null,
  };
}
