import type { RoutineError } from "../base/errors.js";
import type { Manifest } from "../model/manifest.js";
import { verifyManifest } from "../model/read-manifest.js";
import { connect, type RemoteOptions, shared, type Target } from "../tilde/open.js";
import type { Job } from "./apply-step.js";
import { applySteps, type Progress } from "./apply-steps.js";
import type { Action, Policy, Step } from "./decide.js";
import { planSteps, refusalOf } from "./plan-steps.js";

export interface PlanOptions extends RemoteOptions, Policy {}

/** Safe to print or log: it holds no prompt and no key. */
export interface Plan {
  readonly target: Target;
  readonly actions: readonly Action[];
  /** Why `applyPlan` will write nothing and reject. */
  readonly refusal?: RoutineError;
}

export interface ApplyOptions {
  /** Stops the deploy. What was not applied gets an `error`. */
  signal?: AbortSignal | undefined;
  onProgress?: (progress: Progress) => void;
}

export interface Deployment {
  target: Target;
  actions: Action[];
  /** False if any action has an `error`. */
  ok: boolean;
}

/** What applying needs and a plan must not show. */
const hidden = new WeakMap<Plan, { steps: Step[]; job: Omit<Job, "signal"> }>();

/** Reads Tilde, and says what would make it match the manifest. It writes nothing. */
export async function planRoutines(manifest: Manifest, options: PlanOptions = {}): Promise<Plan> {
  verifyManifest(manifest);
  const { scheduler, target, call } = await connect(manifest, options);
  const steps = planSteps(target, manifest, await scheduler.listRoutines(call), options);
  const refusal = refusalOf(manifest, steps, options);
  // Frozen, as an edit to it would not change what is applied.
  const actions = Object.freeze(steps.map(({ action }) => action));
  const plan: Plan = Object.freeze({ target, actions, ...(refusal && { refusal }) });
  hidden.set(plan, { steps, job: { scheduler, target, policy: options, timing: options.timing ?? {} } });
  return plan;
}

/** Carries out a plan. A routine that fails gets an `error` and does not stop the others, so check `ok`. */
export async function applyPlan(plan: Plan, { signal, onProgress }: ApplyOptions = {}): Promise<Deployment> {
  const work = hidden.get(plan);
  if (!work) throw new TypeError("applyPlan takes the very object that planRoutines gave: a copy holds no prompts.");
  if (plan.refusal) throw plan.refusal;
  const actions = await applySteps(work.steps, { ...work.job, signal: shared(signal) }, onProgress);
  return { target: plan.target, actions, ok: actions.every(({ error }) => error === undefined) };
}
