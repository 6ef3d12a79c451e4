import { plural } from "../../runtime/base/text.js";
import type { Action } from "../../runtime/deploy/action.js";
import type { Progress } from "../../runtime/deploy/apply-steps.js";
import { applyPlan, planRoutines } from "../../runtime/deploy/plan.js";
import { gitRevision } from "../../runtime/deploy/revision.js";
import type { Policy } from "../../runtime/deploy/step.js";
import { builtManifest, requireFresh } from "../manifests.js";
import { failureLines, formatPlan } from "../output/plan.js";
import { failure } from "../output/report.js";
import { note, print } from "../output/terminal.js";
import { sourceRoot } from "../source-root.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

interface DeployFlags extends CommonFlags, Policy {
  dryRun?: boolean;
  allowStale?: boolean;
}

const PROGRESS_EVERY_MS = 500;

export async function deploy(path: string | undefined, flags: DeployFlags): Promise<Outcome> {
  const { manifest, file } = await builtManifest(path, flags);
  if (!flags.allowStale) await requireFresh(manifest, file, flags);
  // With no source here, whatever repository holds the working folder says nothing about this manifest.
  const root = sourceRoot(manifest, file, flags);
  const revision = root === undefined ? undefined : await gitRevision(root);
  const plan = await planRoutines(manifest, { ...flags, revision, allowOlder: flags.allowOlder || flags.allowStale });
  const { target, actions, refusal } = plan;
  if (!flags.json) print(process.stdout, formatPlan(target, actions));
  if (refusal) return failure(refusal, { target, actions });
  if (flags.dryRun) {
    return {
      json: { target, actions },
      text: () => "Dry run: nothing was written.",
      failed: actions.some(({ error }) => error),
    };
  }
  // A second signal finds no listener, and ends the process at once.
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());
  const deployment = await applyPlan(plan, { signal: interrupt.signal, onProgress: throttledProgress() });
  const interrupted = interrupt.signal.aborted && !deployment.ok;
  return {
    json: { target, actions: deployment.actions },
    text: () => summary(deployment.actions, interrupted),
    failed: !deployment.ok,
  };
}

function throttledProgress(): (progress: Progress) => void {
  let last = Date.now();
  return ({ done, total }) => {
    if (Date.now() - last < PROGRESS_EVERY_MS) return;
    last = Date.now();
    note(`Applying: ${done} of ${total}`);
  };
}

function summary(actions: Action[], interrupted: boolean): string {
  const failed = actions.filter(({ error }) => error);
  const applied = plural(
    actions.filter(({ action, error }) => !error && action !== "no-op" && action !== "retain").length,
    "change",
  );
  if (failed.length === 0) return `Deployed: ${applied}.`;
  if (interrupted) return `Interrupted after ${applied}, with ${failed.length} left. Deploy again to finish.`;
  return [
    `\nApplied ${applied}, but ${plural(failed.length, "routine")} failed. Deploying again is safe.`,
    ...failureLines(failed),
  ].join("\n");
}
