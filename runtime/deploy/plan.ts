import type { RoutineError } from "../base/errors.js";
import { shared } from "../base/signals.js";
import type { Manifest } from "../model/manifest.js";
import { verifyManifest } from "../model/read-manifest.js";
import type { Target } from "../scheduler/scheduler.js";
import { openScheduler, type RemoteOptions } from "../tilde/open.js";
import { type Action, actionsOf } from "./action.js";
import { applySteps, type Progress } from "./apply-steps.js";
import type { Rules } from "./decide.js";
import { planSteps, rulesOf } from "./plan-steps.js";
import { previewed } from "./preview.js";
import { refusalOf } from "./refusal.js";
import { checkedRevision, type RevisionOption } from "./revision.js";
import type { Policy, Step } from "./step.js";
import type { Writer } from "./write.js";

export interface PlanOptions extends RemoteOptions, Policy {
  /** The commit that this deploy is made from. Without one, nothing keeps it from undoing a later commit's deploy. */
  revision?: RevisionOption | undefined;
  /** The time that writes record. Default: the present. */
  now?: Date | undefined;
}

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
const hidden = new WeakMap<Plan, { steps: Step[]; rules: Rules; writer: Omit<Writer, "signal"> }>();

/** Reads Tilde, and says what would make it match the manifest. It writes nothing. */
export async function planRoutines(manifest: Manifest, options: PlanOptions = {}): Promise<Plan> {
  verifyManifest(manifest);
  const { signal, timing = {}, now } = options;
  const revision = options.revision && checkedRevision(options.revision);
  const scheduler = await openScheduler(manifest, options);
  const steps = previewed(planSteps(manifest, await scheduler.list({ signal }), options), scheduler);
  const refusal = refusalOf(manifest, steps, options, revision);
  // Frozen, as an edit to it would not change what is applied.
  const actions = Object.freeze(actionsOf(steps));
  const plan: Plan = Object.freeze({ target: scheduler.target, actions, ...(refusal && { refusal }) });
  hidden.set(plan, {
    steps,
    rules: rulesOf(manifest, options),
    writer: { scheduler, timing, revision, now: () => now ?? new Date() },
  });
  return plan;
}

/** Carries out a plan. A routine that fails gets an `error` and does not stop the others, so check `ok`. */
export async function applyPlan(plan: Plan, { signal, onProgress }: ApplyOptions = {}): Promise<Deployment> {
  const work = hidden.get(plan);
  if (!work) throw new TypeError("applyPlan takes the very object that planRoutines gave: a copy holds no prompts.");
  if (plan.refusal) throw plan.refusal;
  const { steps, rules, writer } = work;
  const errors = await applySteps(steps, rules, { ...writer, signal: shared(signal) }, onProgress);
  const actions = plan.actions.map((action, index) => {
    const error = errors.get(steps[index] as Step);
    return error ? { ...action, error } : action;
  });
  return { target: plan.target, actions, ok: actions.every(({ error }) => error === undefined) };
}
