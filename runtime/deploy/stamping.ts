import type { Revision, Stamp } from "../model/stamp.js";
import { sinceOf } from "../scheduler/deployed.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import { changesOf } from "./compare.js";
import type { Operation } from "./step.js";

/** What a write adds to a stamp. Neither is a change of its own, so neither is ever the reason for a write. */
export interface Occasion {
  revision: Revision | undefined;
  now(): Date;
}

/** The stamp as it is written. `since` is taken at the write, as a plan may wait long for its approval. */
export function stampToWrite(
  operation: Exclude<Operation, { kind: "remove" }>,
  deployed: Deployed | undefined,
  occasion: Occasion,
): Stamp {
  const { stamp } = operation.kind === "save" ? operation.desired : operation;
  const held = deployed?.stamp;
  const revision = occasion.revision ?? (held?.installation === stamp.installation ? held.revision : undefined);
  const since =
    deployed && (operation.kind === "stop" || keepsCadence(operation.desired, deployed))
      ? sinceOf(deployed)
      : // This machine's clock may be behind Tilde's.
        latest(occasion.now(), deployed?.changedAt, deployed?.lastFiredAt);
  const cron = operation.kind === "save" && !stamp.cadence ? operation.desired.cron : undefined;
  return { ...stamp, ...(cron && { cron }), since: since.toISOString(), ...(revision && { revision }) };
}

function keepsCadence(desired: Desired, deployed: Deployed): boolean {
  return deployed.enabled && !changesOf(desired, deployed).some((change) => change === "cron" || change === "timezone");
}

function latest(...times: (Date | undefined)[]): Date {
  return new Date(Math.max(...times.map((time) => time?.getTime() ?? 0)));
}
