import { RoutineError } from "../base/errors.js";
import { plural } from "../base/text.js";
import type { Manifest } from "../model/manifest.js";
import { isStop } from "./plan-steps.js";
import type { Policy, Step } from "./step.js";

/** Why no step of the plan may be applied, if there is a reason. */
export function refusalOf(manifest: Manifest, steps: Step[], policy: Policy): RoutineError | undefined {
  const contested = steps.filter(({ verdict }) => verdict === "contested").length;
  if (contested > 0) {
    return new RoutineError(
      "installation-conflict",
      `Another installation owns ${plural(contested, "routine")} of this manifest. Nothing was written.`,
      "Check the team and the installation setting. To take them over, deploy with --adopt.",
    );
  }
  const stops = steps.filter(isStop).length;
  if (manifest.routines.length > 0 || stops === 0 || policy.allowEmpty) return undefined;
  return new RoutineError(
    "manifest-empty",
    `The manifest is empty, and would stop ${plural(stops, "deployed routine")}. Nothing was written.`,
    "Check agentDir. If every routine is meant to go, deploy with --allow-empty.",
  );
}
