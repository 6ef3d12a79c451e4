import { type CadenceSpec, cadenceOf } from "../cadence/cadence.js";
import type { RunStatus } from "../model/outcome.js";
import { deployedCadence } from "../scheduler/deployed.js";
import { type Health, judge, type Problem } from "./health.js";
import type { History } from "./history.js";
import type { Run } from "./run.js";
import type { Entry } from "./survey.js";
import { detailOf, type Sync } from "./sync.js";
import { activeCadence, nextRunOf } from "./ticks.js";

/** It holds no prompt. */
export interface RoutineStatus {
  slug: string;
  agentId: string;
  /** Tilde's id, once it is deployed. */
  routineId?: string;
  /** The source's, or else its own in Tilde. Null if that is no cron that a routine could have. */
  cron: string | null;
  timezone: string;
  /** The cadence in words. */
  description: string;
  /** The `description` that its author wrote. */
  summary?: string;
  /** As the source has it, or else as Tilde does. */
  enabled: boolean;
  state: Sync["state"] | "error";
  /** How it differs from the source, and what to do. */
  detail?: string;
  health: Health;
  /** Failed runs in a row, up to 50. */
  failures: number;
  /** Why it is failing or needs attention, worst first. */
  problems: Problem[];
  /** A due tick. Null if Tilde will not run it. */
  nextRunAt: string | null;
  /** The UTC cron that Tilde is firing, if it is firing one. */
  activeCron: string | null;
  /** The cadence on which it will really run, if it will. */
  active: (CadenceSpec & { description: string }) | null;
  /** The last run that ended. */
  lastRun: Run | null;
  liveRun?: Run;
  /** Its latest tick, if that was missed. */
  missedAt?: string;
  labels: Record<string, string>;
  /** Its file, from the project root. */
  source: string | null;
}

const ERRORS: (RunStatus | undefined)[] = ["failed", "timed-out", "needs-interaction"];

/** A pure function. With no history, it says only what the list of routines shows. */
export function statusOf(entry: Entry, history: History | undefined, now: Date): RoutineStatus {
  const { slug, agentId, authored, source, deployed, sync, cannotRun } = entry;
  const cadence = authored ? cadenceOf(authored) : deployed && deployedCadence(deployed);
  const running = cannotRun ? undefined : deployed;
  const active = running && activeCadence(running);
  const detail = detailOf(sync);
  const { lastRun = null, liveRun, lastTick, failures = 0 } = history ?? {};
  const { health, problems } = judge(entry, history, now);
  return {
    slug,
    agentId,
    ...(deployed && { routineId: deployed.id }),
    cron: cadence?.cron ?? null,
    timezone: cadence?.timezone ?? "UTC",
    description: cadence?.describe() ?? "Unknown",
    ...(authored?.description && { summary: authored.description }),
    enabled: authored?.enabled ?? deployed?.enabled ?? false,
    state: sync.state === "reconciled" && ERRORS.includes(lastRun?.status) ? "error" : sync.state,
    ...(detail && { detail }),
    health,
    failures,
    problems,
    nextRunAt: (running && nextRunOf(running, now))?.toISOString() ?? null,
    activeCron: (deployed?.enabled && deployed.cron) || null,
    active: active ? { cron: active.cron, timezone: active.timezone, description: active.describe() } : null,
    lastRun,
    ...(liveRun && { liveRun }),
    ...(lastTick?.status === "missed" && { missedAt: lastTick.scheduledAt as string }),
    labels: authored?.labels ?? deployed?.stamp?.labels ?? {},
    source,
  };
}
