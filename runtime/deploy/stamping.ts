import type { Revision, Stamp } from "../model/stamp.js";
import { sinceOf } from "../scheduler/deployed.js";
import type { Step } from "./step.js";

/** What a write adds to a stamp. Neither is a change of its own, so neither is ever the reason for a write. */
export interface Occasion {
  revision: Revision | undefined;
  now(): Date;
}

/** The stamp as it is written. `since` is taken at the write, as a plan may wait long for its approval. */
export function stampToWrite(stamp: Stamp, { deployed, changes, operation }: Step, occasion: Occasion): Stamp {
  const revision = occasion.revision ?? deployed?.stamp?.revision;
  const isNewCadence = !deployed?.enabled || changes?.includes("cron") || changes?.includes("timezone");
  const since =
    deployed && !(operation?.kind === "save" && isNewCadence)
      ? sinceOf(deployed)
      : // This machine's clock may be behind Tilde's.
        latest(occasion.now(), deployed?.changedAt, deployed?.lastFiredAt);
  return { ...stamp, since: since.toISOString(), ...(revision && { revision }) };
}

function latest(...times: (Date | undefined)[]): Date {
  return new Date(Math.max(...times.map((time) => time?.getTime() ?? 0)));
}
