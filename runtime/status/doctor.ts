import { RoutineError } from "../base/errors.js";
import { printable } from "../base/text.js";
import { planSteps } from "../deploy/plan-steps.js";
import type { Manifest } from "../model/manifest.js";
import { type Finding, failing, runCheck } from "../scheduler/check.js";
import type { Check, Deployed, Scheduler, Subject } from "../scheduler/scheduler.js";
import { checksWithoutScheduler, openScheduler } from "../tilde/open.js";
import { detailOf, strayOf, syncOf } from "./sync.js";

const NAMED_ROUTINES = 5;

/** Checks the key, the agent, what the API in use needs, and drift. With no manifest, drift is not checked. */
export async function checkTilde(subject: Subject, manifest: Manifest | undefined): Promise<Check[]> {
  let scheduler: Scheduler;
  let routines: Deployed[];
  try {
    scheduler = await openScheduler(subject, {});
    routines = await scheduler.list();
  } catch (error) {
    return checksAfter(error, subject);
  }
  const drift = runCheck("drift", () => (manifest ? checkDrift(manifest, routines) : failing(mendFirst("source"))));
  return [...(await scheduler.checks(routines)), await drift];
}

async function checksAfter(error: unknown, subject: Subject): Promise<Check[]> {
  const blocker = error instanceof RoutineError && error.code === "agent-unknown" ? "agent" : "api-key";
  const blocked = await runCheck(blocker, () => Promise.reject(error));
  const detail = mendFirst(blocker);
  return [
    blocker === "api-key" ? blocked : { name: "api-key", ok: true, detail: "Tilde accepts the key." },
    blocker === "agent" ? blocked : { name: "agent", ok: false, detail },
    ...(await checksWithoutScheduler(subject, detail)),
    { name: "drift", ok: false, detail },
  ];
}

function mendFirst(check: string): string {
  return `Not checked: mend ${check} first.`;
}

function checkDrift(manifest: Manifest, routines: Deployed[]): Finding {
  const faults = planSteps(manifest, routines).flatMap((step) => {
    // One that left the source and is off is as a deploy should leave it.
    if (step.verdict === "retired") return [];
    const stray = strayOf(step);
    const detail = step.slug === undefined ? stray && `It ${stray}` : detailOf(syncOf(step));
    return detail ? `${printable(step.slug ?? step.deployed?.id ?? "")}: ${detail}` : [];
  });
  if (faults.length === 0) return "Tilde matches the source.";
  const more = faults.length > NAMED_ROUTINES ? ` And ${faults.length - NAMED_ROUTINES} more.` : "";
  return failing(
    `${faults.slice(0, NAMED_ROUTINES).join(" ")}${more} "openbot routine deploy --dry-run" shows the plan.`,
  );
}
