import pMap from "p-map";
import { shared } from "../base/signals.js";
import type { Manifest } from "../model/manifest.js";
import type { Target } from "../scheduler/scheduler.js";
import type { RemoteOptions } from "../tilde/open.js";
import { isTroubled } from "./health.js";
import { readHistory } from "./history.js";
import { listFor, type Owner } from "./owner.js";
import { type RoutineStatus, statusOf } from "./routine-status.js";
import { surveyOf } from "./survey.js";

export type { RoutineStatus };

export interface StatusOptions extends RemoteOptions {
  /** Default: the present. */
  now?: Date | undefined;
}

export interface Status {
  target: Target;
  /** False exactly when a routine is failing or needs attention, or the agent has a problem. */
  ok: boolean;
  /** What is wrong beyond any one routine: the agent is not ready, or has a stray copy of a routine. */
  agentProblems: string[];
  routines: RoutineStatus[];
}

const CONCURRENCY = 48;

/** Each routine's state, health, next run and last run. With no manifest, it goes by Tilde's stamps. */
export async function routineStatus(from: Manifest | Owner, options: StatusOptions = {}): Promise<Status> {
  const { scheduler, manifest, listed } = await listFor(from, options);
  const reading = { now: options.now ?? new Date(), signal: shared(options.signal) };
  const { agentProblems, entries } = surveyOf(scheduler, manifest, listed);
  const routines = await pMap(
    entries,
    async (entry) => {
      const { deployed } = entry;
      return statusOf(entry, deployed && (await readHistory(scheduler, { ...entry, deployed }, reading)), reading.now);
    },
    { concurrency: CONCURRENCY },
  );
  const ok = agentProblems.length === 0 && !routines.some(isTroubled);
  return { target: scheduler.target, ok, agentProblems, routines };
}
