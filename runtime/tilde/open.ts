import { setMaxListeners } from "node:events";
import { RoutineError } from "../base/errors.js";
import { printable } from "../base/text.js";
import type { Manifest } from "../model/manifest.js";
import type { Timing } from "../scheduler/retry.js";
import { resolveAccess, type TildeOptions } from "./access.js";
import { restClient } from "./rest/client.js";
import type { Owner } from "./rest/ids.js";
import type { CallOptions, RemoteAgent, RestClient } from "./rest/records.js";

export interface RemoteOptions {
  tilde?: TildeOptions | undefined;
  timing?: Timing | undefined;
  signal?: AbortSignal | undefined;
}

/** Whose routines, and where. */
export interface Target extends Owner {
  installation: string;
}

export interface Connection {
  scheduler: RestClient;
  agent: RemoteAgent;
  target: Target;
  /** For a read that any of the manifest's prompts could be echoed by. */
  call: CallOptions;
}

/** Finds the manifest's agent in Tilde, whose reply names the org and team that ids derive from. */
export async function connect(
  { agentId, installation, routines }: Pick<Manifest, "agentId" | "installation" | "routines">,
  options: RemoteOptions,
): Promise<Connection> {
  const access = resolveAccess(options.tilde);
  const scheduler = restClient(access, options.timing);
  const call = { signal: shared(options.signal), prompts: routines.map(({ prompt }) => prompt) };
  const agent = await scheduler.getAgent(agentId, call);
  if (!agent) {
    const hint = `Register the agent first, or check the agentId setting and ${access.names.teamId}.`;
    throw new RoutineError(
      "agent-unknown",
      `Tilde has no agent "${printable(agentId)}" in team ${access.teamId}.`,
      hint,
    );
  }
  return { scheduler, agent, call, target: { orgId: agent.orgId, teamId: agent.teamId, agentId, installation } };
}

/** A follower of the signal that many calls can listen to at once without Node warning of a leak. */
export function shared(signal: AbortSignal | undefined): AbortSignal | undefined {
  const follower = signal && AbortSignal.any([signal]);
  if (follower) setMaxListeners(0, follower);
  return follower;
}
