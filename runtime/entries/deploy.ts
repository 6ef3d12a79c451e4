export { RoutineError } from "../base/errors.js";
export type { Action } from "../deploy/action.js";
export {
  type ApplyOptions,
  applyPlan,
  type Deployment,
  type Plan,
  type PlanOptions,
  planRoutines,
} from "../deploy/plan.js";
export type { RevisionOption } from "../deploy/revision.js";
export { type StoppedRoutine, type Stopping, stopRoutines } from "../deploy/stop.js";
export type { Manifest, Routine } from "../model/manifest.js";
export type { RunStatus } from "../model/outcome.js";
export { readManifest } from "../model/read-manifest.js";
export type { Target } from "../scheduler/scheduler.js";
export type { Health, Problem } from "../status/health.js";
export type { Owner } from "../status/owner.js";
export type { Run } from "../status/run.js";
export { type RunOptions, runRoutine, type StartedRun } from "../status/run-now.js";
export { type RunsOptions, routineRuns } from "../status/runs.js";
export { type RoutineStatus, routineStatus, type Status, type StatusOptions } from "../status/status.js";
export type { TildeOptions } from "../tilde/access.js";
