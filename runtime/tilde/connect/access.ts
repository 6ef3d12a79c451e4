// It loads no client, so that the choice of API and its errors cost nothing.
import { RoutineError } from "../../base/errors.js";
import { checkAddress, checkCredential, type TildeOptions, type Variables } from "../access.js";

export interface ConnectAccess {
  url: string;
  /** The open-source server takes none. */
  apiKey: string | undefined;
  /** Tilde's id of the agent. Without it, the agent is found by name. */
  agentId: string | undefined;
  /** Where each value came from, for messages. */
  names: Record<keyof typeof VARIABLES, string>;
}

const VARIABLES = { url: "TILDE_URL", apiKey: "TILDE_API_KEY", agentId: "TILDE_AGENT_ID" };
const REST_OPTIONS = ["baseUrl", "orgId", "teamId"] as const;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Options in code choose the API before the environment does. */
export function choosesConnect(options: TildeOptions = {}, variables: Variables = process.env): boolean {
  if (options.url) return true;
  return REST_OPTIONS.every((key) => !options[key]) && Boolean(variables.TILDE_URL || options.agentId);
}

export function resolveConnectAccess(options: TildeOptions = {}, variables: Variables = process.env): ConnectAccess {
  const names = { ...VARIABLES };
  const [url, apiKey, agentId] = (["url", "apiKey", "agentId"] as const).map((key) => {
    if (options[key] !== undefined) names[key] = `tilde.${key}`;
    const value = (options[key] ?? variables[VARIABLES[key]]) || undefined;
    if (value) checkCredential(value, names[key]);
    return value;
  });
  if (!url) throw new RoutineError("credentials-missing", `${names.url} is not set.`, "Set it to Tilde's address.");
  const others = options.url
    ? REST_OPTIONS.filter((key) => options[key]).map((key) => `tilde.${key}`)
    : ["TILDE_ORG_ID", "TILDE_TEAM_ID"].filter((variable) => variables[variable]);
  if (others.length > 0)
    throw new RoutineError(
      "credentials-invalid",
      `${names.url} chooses Tilde's Connect API, and ${others.join(" and ")} its REST API.`,
      "Keep only the settings of the API that your agent is on.",
    );
  checkAddress(url, names.url, {
    sendsKey: apiKey !== undefined,
    hint: "Give it Tilde's address, such as https://tilde.example.com.",
  });
  if (agentId && !UUID.test(agentId))
    throw new RoutineError(
      "credentials-invalid",
      `${names.agentId} is not a UUID.`,
      "Copy the agent's id from Tilde, or leave it out to find the agent by its name.",
    );
  return { url: new URL(url).href.replace(/\/+$/, ""), apiKey, agentId: agentId?.toLowerCase(), names };
}
