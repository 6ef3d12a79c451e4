// The one place that chooses an adapter. Each is loaded only once it is chosen.
import type { Timing } from "../scheduler/retry.js";
import type { Check, Scheduler, Subject } from "../scheduler/scheduler.js";
import { type Access, resolveAccess, type TildeOptions, type Variables } from "./access.js";
import { type ConnectAccess, choosesConnect, resolveConnectAccess } from "./connect/access.js";

export interface RemoteOptions {
  tilde?: TildeOptions | undefined;
  /** Where the `TILDE_…` variables are read from. Default: `process.env`. */
  variables?: Variables | undefined;
  timing?: Timing | undefined;
  signal?: AbortSignal | undefined;
}

/** Throws if the settings for the API that they choose are missing or malformed. It makes no call. */
export function chooseAccess({ tilde, variables }: RemoteOptions): Access | ConnectAccess {
  return choosesConnect(tilde, variables)
    ? resolveConnectAccess(tilde, variables)
    : resolveAccess(tilde, undefined, variables);
}

/** Finds the subject's agent in Tilde. Rejects with the code `agent-unknown` if there is none. */
export async function openScheduler(subject: Subject, options: RemoteOptions): Promise<Scheduler> {
  const { timing, signal } = options;
  const access = chooseAccess(options);
  return "url" in access
    ? (await import("./connect/scheduler.js")).openConnect(access, subject, timing, signal)
    : (await import("./rest/scheduler.js")).openRest(access, subject, timing, signal);
}

/** In place of `Scheduler.checks`, when no scheduler could be opened. `why` is the detail of a check that needs one. */
export async function checksWithoutScheduler({ agentId }: Subject, why: string): Promise<Check[]> {
  if (choosesConnect())
    return ["local", "ingress-token", "run-update"].map((name) => ({ name, ok: false, detail: why }));
  return (await import("./rest/checks.js")).checksWithoutRest(agentId, why);
}
