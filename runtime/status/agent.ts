import type { RemoteAgent } from "../tilde/rest/records.js";

/** Why Tilde cannot invoke the agent, if it cannot. */
export function notReady(agent: RemoteAgent): string | undefined {
  if (!agent.enabled) return "The agent is disabled in Tilde, so no routine runs. Enable it there.";
  if (agent.endpointUrl || agent.tunnelled) return undefined;
  return "The agent has no endpoint, so no routine runs. Deploy the agent and register its address.";
}

export function tunnelled(agent: RemoteAgent): string | undefined {
  if (!agent.tunnelled) return undefined;
  return 'The agent points at a development tunnel, so ticks go to a laptop. Stop "openbot dev", and deploy the agent again.';
}
