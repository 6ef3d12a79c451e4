// The one place that chooses an adapter.
import type { Timing } from "../scheduler/retry.js";
import type { Check, Scheduler, Subject } from "../scheduler/scheduler.js";
import { resolveAccess, type TildeOptions } from "./access.js";
import { checksWithoutRest } from "./rest/checks.js";
import { openRest } from "./rest/scheduler.js";

export interface RemoteOptions {
  tilde?: TildeOptions | undefined;
  timing?: Timing | undefined;
  signal?: AbortSignal | undefined;
}

/** Finds the subject's agent in Tilde. Rejects with the code `agent-unknown` if there is none. */
export async function openScheduler(subject: Subject, { tilde, timing, signal }: RemoteOptions): Promise<Scheduler> {
  return openRest(resolveAccess(tilde), subject, timing, signal);
}

/** In place of `Scheduler.checks`, when no scheduler could be opened. `why` is the detail of a check that needs one. */
export function checksWithoutScheduler({ agentId }: Subject, why: string): Promise<Check[]> {
  return checksWithoutRest(agentId, why);
}
