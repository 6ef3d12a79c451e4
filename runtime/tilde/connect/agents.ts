import { RoutineError } from "../../base/errors.js";
import { printable } from "../../base/text.js";
import { SchedulerError } from "../../scheduler/error.js";
import type { Client } from "./client.js";
import { hasKind } from "./failure.js";
import { AgentService } from "./generated/tilde/management/v1/management_pb.js";
import type { Agent } from "./generated/tilde/types/v1/types_pb.js";
import { PAGE_SIZE, readPages } from "./pages.js";

/** An id goes into the path of chat calls. */
const hasId = (agent: Agent | undefined): boolean => /^[\w-]{1,64}$/.test(agent?.id ?? "");

export async function listAgents(client: Client, search: string, signal: AbortSignal | undefined): Promise<Agent[]> {
  const action = "list agents";
  const { items } = await readPages(client.access, action, async (pageToken) => {
    const { agents, nextPageToken } = await client.read(
      AgentService.method.listAgents,
      { search, pageToken, pageSize: PAGE_SIZE },
      { action, signal, isWhole: ({ agents }) => agents.every(hasId) },
    );
    return [agents, nextPageToken];
  });
  return items;
}

/** The agent with the id that was given, or else the only one with this name. */
export async function findAgent(client: Client, name: string, signal: AbortSignal | undefined): Promise<Agent> {
  const { agentId: id, names } = client.access;
  if (id) {
    const { agent } = await client
      .read(
        AgentService.method.getAgent,
        { id },
        { action: "read the agent", signal, isWhole: ({ agent }) => hasId(agent) },
      )
      .catch((error) => {
        if (!hasKind(error, "not-found")) throw error;
        const hint = `Check ${names.agentId} and ${names.url}.`;
        throw new RoutineError("agent-unknown", `Tilde has no agent with the id in ${names.agentId}.`, hint);
      });
    return agent as Agent;
  }
  const listed = await listAgents(client, name, signal).catch((error) => {
    if (!hasKind(error, "denied") || !client.access.apiKey) throw error;
    const hint = `${error.hint} If the key may not list agents, set ${names.agentId} to the agent's id.`;
    throw new SchedulerError("denied", error.message, { hint });
  });
  const [agent, ...namesakes] = listed.filter((found) => found.name === name);
  if (!agent) {
    const hint = `Register the agent first. If it has another name in Tilde, set ${names.agentId} to its id.`;
    throw new RoutineError("agent-unknown", `Tilde has no agent named "${printable(name)}".`, hint);
  }
  if (namesakes.length === 0) return agent;
  const ids = [agent, ...namesakes].slice(0, 5).map(({ id, local }) => (local ? `${id} (local)` : id));
  const message = `Tilde has ${namesakes.length + 1} agents named "${printable(name)}": ${ids.join(", ")}.`;
  throw new RoutineError("agent-unknown", message, `Set ${names.agentId} to the id of the one that you mean.`);
}
