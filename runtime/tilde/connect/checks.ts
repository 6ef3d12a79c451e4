// What the Connect API needs before a routine can run, and before its runs can be read.
import { printable } from "../../base/text.js";
import { type Finding, failing, runCheck } from "../../scheduler/check.js";
import type { AgentState, Check } from "../../scheduler/scheduler.js";
import { type Chat, searchThreads } from "./chat.js";
import { type Agent, AgentHealthStatus, BinaryPermission } from "./generated/tilde/types/v1/types_pb.js";
import { titleQuery } from "./title.js";

const PAUSED = "The agent is paused in Tilde, so each tick is lost. Resume it there.";
const OFFLINE = "The agent is offline, so each tick is lost. Start it, and check its deployment token.";
const LOCAL =
  "The agent runs on a developer's machine, so ticks go to a laptop. Set TILDE_AGENT_ID to the deployed agent's id.";

export function agentStateOf({ paused, metrics, local }: Agent): AgentState {
  return {
    cannotRun: paused ? PAUSED : metrics?.health === AgentHealthStatus.UNHEALTHY ? OFFLINE : undefined,
    onLaptop: local ? LOCAL : undefined,
  };
}

export function connectChecks(chat: Chat, agent: Agent): Promise<Check[]> {
  const { apiKey, names, url } = chat.client.access;
  const { cannotRun, onLaptop } = agentStateOf(agent);
  const name = `${printable(agent.name)} (${agent.id})`;
  return Promise.all([
    runCheck("api-key", () =>
      apiKey ? `${names.apiKey} reads the routines at ${url}.` : `${url} needs no key to read routines.`,
    ),
    runCheck("agent", () => {
      if (cannotRun) return failing(cannotRun);
      if (agent.metrics?.health === AgentHealthStatus.HEALTHY) return `${name} is online and not paused.`;
      return advice(`${name} is not paused, but Tilde does not call it healthy. A tick is lost while it is offline.`);
    }),
    runCheck("local", () => (onLaptop ? failing(onLaptop) : "The agent does not run on a developer's machine.")),
    runCheck("ingress-token", async () => {
      await searchThreads(chat, titleQuery(""), undefined, 1);
      return "Tilde issues an ingress token, with which runs are read and started.";
    }),
    runCheck("run-update", () =>
      agent.capabilities?.runUpdate === BinaryPermission.YES
        ? "The agent may set a run's status."
        : advice(
            'The agent lacks the capability runUpdate, so Tilde\'s own screens show a finished run as "waiting". Routines work without it.',
          ),
    ),
  ]);
}

function advice(detail: string): Finding {
  return { ok: true, advice: true, detail };
}
