export { RoutineError } from "../base/errors.js";
export type { Action } from "../deploy/decide.js";
export {
  type ApplyOptions,
  applyPlan,
  type Deployment,
  type Plan,
  type PlanOptions,
  planRoutines,
} from "../deploy/plan.js";
export type { Manifest, Routine } from "../model/manifest.js";
export { readManifest } from "../model/read-manifest.js";
export type { Run, RunStatus } from "../status/run.js";
export { type RunOptions, runRoutine, type StartedRun } from "../status/run-now.js";
export { type RunsOptions, routineRuns } from "../status/runs.js";
export { type RoutineStatus, routineStatus, type Status, type StatusOptions } from "../status/status.js";
export type { TildeOptions } from "../tilde/access.js";
export type { Target } from "../tilde/open.js";
