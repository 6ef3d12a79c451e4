// A rename, in an order that is safe to cut short: the two routines are never both on, and a person's stop is always
// on at least one of them.
import { isStopped } from "../scheduler/deployed.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import { nameOf, wordsOf } from "./action.js";
import { applyStep, decideAgain } from "./apply-step.js";
import type { Rules } from "./decide.js";
import type { Operation, Step } from "./step.js";
import { type Writer, type Written, writeIfNeeded } from "./write.js";

/** How it went for the new routine, and the old one's error if it has one. */
export type Renamed = Pick<Written, "error" | "failure"> & { oldError?: string | undefined };

interface Rename {
  /** The plan's steps for the new routine and for the old one. */
  step: Step;
  old: Step;
  rules: Rules;
  writer: Writer;
}

/** Makes the new routine switched off, and switches the old one off. Then the new one gets its work or its stop. */
export async function applyRename(step: Step, old: Step, rules: Rules, interruptible: Writer): Promise<Renamed> {
  // Past its first write, an interruption would leave neither routine on.
  const rename = { step, old, rules, writer: { ...interruptible, signal: undefined } };

  const made = await writeIfNeeded((current) => !current && saveOff(step, "deploy"), step, interruptible);
  const obstacle = obstacleIn(made, rename);
  if (obstacle) return { ...made, error: obstacle, oldError: notApplied(rename) };
  interruptible.signal?.throwIfAborted();

  const off = await applyStep(old, { ...rules, prune: false }, rename.writer);
  if (off.error) return { ...off, error: bothWouldRun(old), oldError: off.error };
  return off.deployed && isStopped(off.deployed) ? handOverStop(made, off, rename) : handOverWork(made, off, rename);
}

/** Switches the new routine on, and only then deletes the old one. If that fails, the old one runs again. */
async function handOverWork(made: Written, off: Written, rename: Rename): Promise<Renamed> {
  const { step, old, rules, writer } = rename;
  const started = await applyStep(step, rules, writer, made);
  if (started.error) return { ...started, oldError: await restore(started, rename) };
  return { oldError: old.verdict === "pruned" ? (await applyStep(old, rules, writer, off)).error : undefined };
}

/** Marks the new routine as stopped, and only then takes that mark from the old one. From there `resume` decides. */
async function handOverStop(made: Written, off: Written, rename: Rename): Promise<Renamed> {
  const { step, old, rules, writer } = rename;
  const held = await writeIfNeeded(
    (current) => current && decideAgain(step, current, rules, writer).operation && saveOff(step, "person"),
    { slug: step.slug, deployed: made.deployed },
    writer,
  );
  const obstacle = obstacleIn(held, rename);
  if (obstacle) return { ...held, error: obstacle, oldError: notApplied(rename) };

  const retired = old.verdict === "pruned" ? await applyStep(old, rules, writer, off) : await forgetStop(off, rename);
  if (retired.deployed?.mayFire) return { ...retired, error: bothWouldRun(old), oldError: retired.error };
  if (!decideAgain(step, held.deployed, rules, writer).operation && !held.deployed?.enabled)
    return { error: wordsOf({ ...step, verdict: "inherits-stop" }).error, oldError: retired.error };
  if (retired.error) return { ...retired, error: `Not switched on, as ${old.slug} failed.`, oldError: retired.error };
  return applyStep(step, rules, writer, held);
}

/** Saves the new routine switched off. A stamp that says on is how later deploys know that a person stopped it. */
function saveOff(step: Step, by: "deploy" | "person"): Operation {
  const desired = step.desired as Desired;
  const stamp = { ...desired.stamp, enabled: by === "person" };
  return { kind: "save", desired: { ...desired, enabled: false, stamp } };
}

/** Why the new routine cannot take over. That a person has stopped it is no such reason. */
function obstacleIn({ error, deployed }: Written, { step, rules, writer }: Rename): string | undefined {
  if (error || !deployed) return error ?? "It was deleted in Tilde during the deploy.";
  const now = decideAgain(step, deployed, rules, writer);
  return now.verdict === "stopped" ? undefined : wordsOf(now).error;
}

/** Another agent's routine keeps its stop, as does one that someone has written since: that may be a new stop. */
function forgetStop({ deployed }: Written, { old: { slug }, writer }: Rename): Promise<Written> {
  const stamp = slug !== undefined && deployed?.stamp;
  return writeIfNeeded(
    (current) =>
      stamp && current?.edition === deployed.edition && { kind: "stop", stamp: { ...stamp, enabled: false } },
    { slug, deployed },
    writer,
  );
}

/** Switches the old routine on again, once a read has shown that the new one is off. Gives the old one's error. */
async function restore({ failure, isAccepted }: Written, rename: Rename): Promise<string | undefined> {
  const { step, old, writer } = rename;
  const { slug, prompt, cron, guarded, stamp, enabled } = old.deployed as Deployed;
  // With no write tried, it was a person or a later deploy that kept the new one off, and neither is meant to run.
  if (!enabled || !(failure || isAccepted)) return old.verdict === "pruned" ? notApplied(rename) : undefined;

  const opening = `It was renamed to ${step.slug}, which could not be switched on`;
  const reads = [step.slug as string, old.deployed as Deployed].map((which) => writer.scheduler.get(which));
  const both = await Promise.all(reads).catch(() => undefined);
  if (both?.[0]?.mayFire) return `It is switched off, as ${step.slug} is on.`;
  if (both && slug && cron && stamp) {
    const desired = { slug, prompt, cron, guarded, stamp, enabled };
    const back = await writeIfNeeded(
      (current) => current && !current.mayFire && !isStopped(current) && { kind: "save", desired },
      { slug, deployed: both[1] },
      writer,
    );
    if (!back.error && back.deployed?.enabled) return `${opening}, so it keeps running.`;
  }
  return `${opening}. It is switched off, so neither may be running: deploy again.`;
}

function notApplied({ step, old }: Rename): string | undefined {
  if (old.verdict === "left-behind") return undefined;
  return `Not applied: it was renamed to ${step.slug}, which could not be deployed.`;
}

function bothWouldRun({ deployed }: Step): string {
  return `Not switched on: ${nameOf(deployed as Deployed)} has the same work and may still be on. Deploy again.`;
}
