import { RoutineError } from "../base/errors.js";

/** How to reach Tilde. What is left out comes from the environment. */
export interface TildeOptions {
  /** The address of the Connect API, which it chooses. Default: `TILDE_URL`. */
  url?: string | undefined;
  /** Default: `TILDE_API_KEY`. */
  apiKey?: string | undefined;
  /** On the Connect API, Tilde's UUID for the agent. Default: `TILDE_AGENT_ID`, else the agent is found by name. */
  agentId?: string | undefined;
  /** On the REST API. Default: `TILDE_BASE_URL`, else Tilde's hosted API. */
  baseUrl?: string | undefined;
  /** On the REST API. Default: `TILDE_ORG_ID`. */
  orgId?: string | undefined;
  /** On the REST API. Default: `TILDE_TEAM_ID`. */
  teamId?: string | undefined;
}

export type Variables = Readonly<Record<string, string | undefined>>;

type RestOption = "baseUrl" | "apiKey" | "orgId" | "teamId";

/** For the REST API. */
export interface Access extends Record<RestOption, string> {
  /** Where each value came from, for messages. */
  names: Record<RestOption, string>;
}

const HOSTED_API = "https://api.trytilde.ai";

/** OpenBot's name for one of an agent's variables. */
export function agentVariable(agentId: string, suffix: "API_KEY" | "WEBHOOK_SIGNING_KEY"): string {
  return `AGENT_${agentId.toUpperCase().replace(/[^A-Z\d]/g, "_")}_${suffix}`;
}

/** With an `agentId`, that agent's own key comes before the team's. */
export function resolveAccess(
  options: TildeOptions = {},
  agentId?: string,
  environment: Variables = process.env,
): Access {
  const ownKey = agentId === undefined ? undefined : agentVariable(agentId, "API_KEY");
  const variables = {
    baseUrl: "TILDE_BASE_URL",
    apiKey: ownKey && environment[ownKey] ? ownKey : "TILDE_API_KEY",
    orgId: "TILDE_ORG_ID",
    teamId: "TILDE_TEAM_ID",
  };
  const access = { names: {} } as Access;
  const missing: string[] = [];
  for (const [key, variable] of Object.entries(variables) as [RestOption, string][]) {
    access.names[key] = options[key] === undefined ? variable : `tilde.${key}`;
    access[key] = (options[key] ?? environment[variable]) || (key === "baseUrl" ? HOSTED_API : "");
    if (access[key]) checkCredential(access[key], access.names[key]);
    else
      missing.push(ownKey && access.names[key] === "TILDE_API_KEY" ? `${ownKey} or TILDE_API_KEY` : access.names[key]);
  }
  if (missing.length > 0) {
    const unset = `${missing.join(", ")} ${missing.length > 1 ? "are" : "is"} not set.`;
    const mayMeanConnect = agentId === undefined && !access.orgId && !access.teamId;
    const source = "Tilde access comes from the environment, never from a flag.";
    throw new RoutineError(
      "credentials-missing",
      mayMeanConnect ? `TILDE_URL is not set. For Tilde's older REST API, ${unset}` : unset,
      mayMeanConnect ? `Set TILDE_URL to Tilde's address, and TILDE_API_KEY if it needs one. ${source}` : source,
    );
  }
  checkAddress(access.baseUrl, access.names.baseUrl, { sendsKey: true, hint: `The default is ${HOSTED_API}.` });
  return access;
}

/** A value that was pasted with a newline or quotes would fail far from its cause. */
export function checkCredential(value: string, name: string): void {
  const faults: [RegExp, string][] = [
    [/[\r\n]$/, "ends in a newline"],
    [/^\s|\s$/, "has blank space around it"],
    [/^(["']).*\1$/, "has quotes around it"],
    [/[^ -~]/, "holds a character outside printable ASCII"],
  ];
  const fault = faults.find(([pattern]) => pattern.test(value))?.[1];
  if (fault) throw new RoutineError("credentials-invalid", `${name} ${fault}.`, "Set it again with the value alone.");
}

export function checkAddress(
  text: string,
  name: string,
  { sendsKey, hint }: { sendsKey: boolean; hint: string },
): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isLoopback = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url?.hostname ?? "");
  if (!url || url.username || url.password || url.search || url.hash || !/^https?:$/.test(url.protocol))
    throw new RoutineError("credentials-invalid", `${name} is not a plain https address.`, hint);
  if (url.protocol === "http:" && sendsKey && !isLoopback) {
    throw new RoutineError(
      "credentials-invalid",
      `${name} uses http, which would send the key in the clear.`,
      "Use https. With a key, plain http is for loopback only.",
    );
  }
}
