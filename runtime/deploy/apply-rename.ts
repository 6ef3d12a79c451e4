// A rename never has both routines on, and a failure at any point leaves the old one running where that is safe.
import { isStopped } from "../scheduler/deployed.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import { nameOf, wordsOf } from "./action.js";
import { applyStep, decideAgain } from "./apply-step.js";
import { decide, type Rules } from "./decide.js";
import { type Settled, settle, type Writer, writeWhile } from "./settle.js";
import type { Step } from "./step.js";

/** How it went for the new routine, and the old one's error if it has one. */
export type Renamed = Settled & { oldError?: string | undefined };

/** Makes the new routine switched off, stops the old one, switches the new one on, and only then deletes the old one. */
export async function applyRename(step: Step, old: Step, rules: Rules, writer: Writer): Promise<Renamed> {
  const desired = step.desired as Desired;
  const before = old.deployed as Deployed;
  const stepFor = decideAgain(step, rules, writer);
  const oldGoesOn = old.operation && `Not applied: it was renamed to ${desired.slug}, which could not be deployed.`;

  const off = { ...desired, enabled: false, stamp: { ...desired.stamp, enabled: false } };
  const made = await writeWhile((current) => !current && { kind: "save", desired: off }, step, writer);
  const planned = stepFor(made.deployed);
  if (made.error || planned.verdict === "contested" || planned.verdict === "overtaken")
    return { ...made, error: made.error ?? wordsOf(planned).error, oldError: oldGoesOn };

  const keep = { ...rules, prune: false };
  const stopped = await applyStep(decide(undefined, before, keep), keep, writer);
  if (stopped.error) {
    const error = `Not switched on: ${nameOf(before)} has the same work and could not be stopped, so both would run.`;
    return { ...stopped, error, oldError: stopped.error };
  }

  // The stop may have come after the plan, which --resume does not cover.
  const isHeld = stopped.deployed && isStopped(stopped.deployed) && !(rules.resume && isStopped(before));
  const started = isHeld
    ? await hold({ ...planned, predecessor: old }, writer)
    : await settle(planned, stepFor, writer);
  if (started.failure)
    return { ...started, oldError: before.enabled && !isHeld ? await restore(step, old, writer) : oldGoesOn };
  return { ...started, oldError: (await retire({ ...old, deployed: stopped.deployed }, rules, writer)).error };
}

/** Leaves the new routine as an operator's stop would: off, with a stamp that says on. */
async function hold(step: Step, writer: Writer): Promise<Settled> {
  const { stamp } = step.desired as Desired;
  const held = await writeWhile(
    (current) => current && (current.mayFire || !isStopped(current)) && { kind: "stop", stamp },
    step,
    writer,
  );
  return { ...held, error: held.error ?? wordsOf({ ...step, verdict: "inherits-stop" }).error };
}

/** Deletes the old routine if the plan does. If not, it forgets its stop, which is now the new one's. */
function retire(old: Step, rules: Rules, writer: Writer): Promise<Settled> {
  if (old.verdict === "pruned") return applyStep(decide(undefined, old.deployed, rules), rules, writer);
  return writeWhile(
    (current) =>
      current?.slug !== undefined &&
      current.stamp?.enabled === true &&
      !current.mayFire && { kind: "stop", stamp: { ...current.stamp, enabled: false } },
    old,
    writer,
  );
}

/** Switches the old routine on again, once a read has shown that the new one is off. Gives the old one's error. */
async function restore(step: Step, old: Step, writer: Writer): Promise<string> {
  const { scheduler, signal } = writer;
  const { slug, prompt, cron, guarded, stamp } = old.deployed as Deployed;
  const opening = `It was renamed to ${step.slug}, which could not be switched on`;
  const both = await Promise.all(
    [step.slug as string, old.deployed as Deployed].map((which) => scheduler.get(which, { signal })),
  ).catch(() => undefined);
  if (both && !both[0]?.mayFire && slug && cron && stamp) {
    const desired = { slug, prompt, cron, guarded, stamp, enabled: true };
    const back = await writeWhile(
      (current) => current && !current.mayFire && !isStopped(current) && { kind: "save", desired },
      { ...old, deployed: both[1] },
      writer,
    );
    if (!back.error && back.deployed?.enabled) return `${opening}, so it keeps running.`;
  }
  return `${opening}. It is switched off, so neither may be running: deploy again.`;
}
