// What the REST API needs before a routine can run: an agent with an endpoint, and that endpoint's two keys.
import { RoutineError } from "../../base/errors.js";
import { printable } from "../../base/text.js";
import { type Finding, failing, runCheck } from "../../scheduler/check.js";
import type { AgentState, Check, Deployed } from "../../scheduler/scheduler.js";
import { agentVariable, checkCredential, resolveAccess } from "../access.js";
import { restClient } from "./client.js";
import type { RemoteAgent, RestClient } from "./records.js";

const DISABLED = "The agent is disabled in Tilde, so no routine runs. Enable it there.";
const NO_ENDPOINT = "The agent has no endpoint, so no routine runs. Deploy the agent and register its address.";
const TUNNELLED =
  'The agent points at a development tunnel, so ticks go to a laptop. Stop "openbot dev", and deploy the agent again.';

export function agentStateOf({ enabled, endpointUrl, tunnelled }: RemoteAgent): AgentState {
  return {
    cannotRun: !enabled ? DISABLED : endpointUrl || tunnelled ? undefined : NO_ENDPOINT,
    onLaptop: tunnelled ? TUNNELLED : undefined,
  };
}

export function restChecks(client: RestClient, agent: RemoteAgent, routines: Deployed[]): Promise<Check[]> {
  const { cannotRun, onLaptop } = agentStateOf(agent);
  const policy = printable(agent.concurrencyPolicy ?? "not set");
  return Promise.all([
    runCheck("api-key", async () => {
      await client.checkTurnAccess({ prompts: routines.map(({ prompt }) => prompt) });
      return `TILDE_API_KEY reads the routines and turns of team ${printable(agent.teamId)}.`;
    }),
    runCheck("agent", () =>
      cannotRun
        ? failing(cannotRun)
        : `${printable(agent.id)} is enabled and has an endpoint. Its concurrency policy is ${policy}.`,
    ),
    runCheck("tunnel", () => (onLaptop ? failing(onLaptop) : "The agent does not point at a development tunnel.")),
    runCheck("endpoint-key", () => checkEndpointKey(agent.id, routines)),
    runCheck("signing-key", () => checkSigningKey(agent.id)),
  ]);
}

/** The signing key's check needs no call to Tilde. */
export async function checksWithoutRest(agentId: string, why: string): Promise<Check[]> {
  const unchecked = ["tunnel", "endpoint-key"].map((name) => ({ name, ok: false, detail: why }));
  return [...unchecked, await runCheck("signing-key", () => checkSigningKey(agentId))];
}

/** Makes the calls with which the endpoint confirms a run, with the key that it would choose. */
async function checkEndpointKey(agentId: string, routines: Deployed[]): Promise<Finding> {
  const access = resolveAccess({}, agentId);
  const client = restClient(access);
  const id = routines.find(({ otherAgent, stamp }) => otherAgent === undefined && stamp)?.id;
  const mend = "The endpoint could confirm no run with it. Give it a key that can read routines.";
  try {
    const seen = id
      ? (await client.getRoutine(id)) && (await client.listExecutions(id, { count: 1 }))
      : await client.listRoutines();
    if (!seen) return failing(`${access.names.apiKey} does not see the deployed routines. ${mend}`);
  } catch (error) {
    if (!(error instanceof RoutineError)) throw error;
    return failing(`${error.message} ${mend}`);
  }
  const own = agentVariable(agentId, "API_KEY");
  const aside = access.names.apiKey === own ? "" : ` If the endpoint has ${own}, set it here to check that one.`;
  return `${access.names.apiKey} can read routines.${aside}`;
}

function checkSigningKey(agentId: string): Finding {
  const variable = agentVariable(agentId, "WEBHOOK_SIGNING_KEY");
  const key = process.env[variable];
  if (key === undefined) return `${variable} is not set here, so it is not checked. Only the endpoint needs it.`;
  if (!key) return failing(`${variable} is empty. Set it to the agent's signing key.`);
  checkCredential(key, variable);
  return `${variable} is well formed. "openbot routine run <slug> --follow" shows whether it is the right one.`;
}
