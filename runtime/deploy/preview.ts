import type { Scheduler } from "../scheduler/scheduler.js";
import type { Step } from "./step.js";

/** Adds what a save would come to on this API, and drops one that it cannot take. */
export function withPreview(step: Step, scheduler: Pick<Scheduler, "preview">): Step {
  if (step.operation?.kind !== "save") return step;
  const { desired } = step.operation;
  const preview = scheduler.preview(desired);
  if (!preview.error) return { ...step, preview };
  // A prompt that does not fit is no reason to leave on what the source has switched off.
  const stamp = !desired.enabled && step.deployed?.mayFire && step.deployed.stamp;
  const operation = stamp ? ({ kind: "stop", stamp: { ...stamp, enabled: false } } as const) : undefined;
  return { ...step, verdict: "unstorable", preview, operation };
}

/** The same for a whole plan. A routine is kept if the one that should take over from it cannot be stored. */
export function previewed(steps: Step[], scheduler: Pick<Scheduler, "preview">): Step[] {
  const checked = steps.map((step) => withPreview(step, scheduler));
  const needed = new Set(checked.map(({ verdict, predecessor }) => verdict === "unstorable" && predecessor));
  return checked.map((step) => (needed.has(step) ? { ...step, verdict: "awaits-rename", operation: undefined } : step));
}
