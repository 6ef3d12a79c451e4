import { isStopped } from "../scheduler/deployed.js";
import type { Deployed } from "../scheduler/scheduler.js";
import { wordsOf } from "./action.js";
import { decide, type Rules, stopForWrongCron } from "./decide.js";
import { withPreview } from "./preview.js";
import { isNewer } from "./revision.js";
import { NEEDS_ADOPT, type Step } from "./step.js";
import { type Writer, type Written, writeIfNeeded } from "./write.js";

/** Carries out a step. `seen` has the routine as it was last seen, if that was after the plan. */
export async function applyStep(
  planned: Step,
  rules: Rules,
  writer: Writer,
  seen: Pick<Step, "deployed"> = planned,
): Promise<Written> {
  const { slug, desired } = planned;
  let step = planned;
  const written = await writeIfNeeded(
    (current) => {
      step = decideAgain(planned, current, rules, writer);
      return step.verdict !== "wrong-cron" && step.operation;
    },
    { slug, deployed: seen.deployed },
    writer,
  );
  const { deployed } = written;

  const isOursToCheck = written.isAccepted || step.verdict === "wrong-cron";
  const wrongCron = isOursToCheck && desired && deployed && stopForWrongCron(desired, deployed);
  if (wrongCron) return { ...written, ...(await stopAtOnce({ slug, desired, deployed, ...wrongCron }, writer)) };

  // A routine that cannot be deleted, as while a run holds it, is at least switched off.
  if (written.failure && step.verdict === "pruned") {
    const stopped = await applyStep(planned, { ...rules, prune: false }, writer, written);
    const error = `${written.error} It is switched off; deploy again to delete it.`;
    return stopped.error ? written : { ...written, error };
  }

  if (slug !== undefined && step.slug === undefined && deployed)
    return { deployed, error: "It stopped being ours after the plan, so it was left as it is." };
  return { ...written, error: written.error ?? wordsOf(step).error };
}

/**
 * The step for a routine as a later read finds it. The flags cover what the plan showed: a stop, a takeover or a newer
 * commit's deploy that came after the plan still holds.
 */
export function decideAgain(planned: Step, current: Deployed | undefined, rules: Rules, writer: Writer): Step {
  const { desired, deployed, predecessor } = planned;
  const step = decide(desired, current, {
    ...rules,
    resume: rules.resume && [deployed, predecessor?.deployed].some((shown) => shown && isStopped(shown)),
    adopt: rules.adopt && NEEDS_ADOPT.includes(decide(desired, deployed, { ...rules, adopt: false }).verdict),
  });
  return step.operation && !rules.allowOlder && isNewer(current?.stamp, rules, writer.revision)
    ? { ...step, verdict: "overtaken", operation: undefined }
    : withPreview(step, writer.scheduler);
}

/** Once a routine's cron is known to be wrong, only its stop is left to do, whatever the flags. */
async function stopAtOnce(step: Step, writer: Writer): Promise<Written> {
  const stopped = await writeIfNeeded((current) => current?.mayFire && step.operation, step, writer);
  const error = stopped.error
    ? `Tilde has a wrong schedule for it, and switching it off failed: stop it in Tilde. ${stopped.error}`
    : wordsOf(step).error;
  return { ...stopped, error };
}
