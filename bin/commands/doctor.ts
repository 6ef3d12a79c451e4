import { RoutineError } from "../../runtime/base/errors.js";
import { plural, printable } from "../../runtime/base/text.js";
import { planSteps } from "../../runtime/deploy/plan-steps.js";
import type { Manifest } from "../../runtime/model/manifest.js";
import { notReady, tunnelled } from "../../runtime/status/agent.js";
import { syncOf } from "../../runtime/status/sync.js";
import { agentVariable, checkCredential, resolveAccess } from "../../runtime/tilde/access.js";
import { type Connection, connect } from "../../runtime/tilde/open.js";
import { restClient } from "../../runtime/tilde/rest/client.js";
import type { RemoteRoutine } from "../../runtime/tilde/rest/records.js";
import { builtManifest, requireFresh, sourceManifest } from "../manifests.js";
import { coloursFor, table } from "../output/terminal.js";
import { optionsOf, settingsOf } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

interface Check {
  name: string;
  ok: boolean;
  /** What is wrong, and how to mend it. */
  detail: string;
}

const NAMED_ROUTINES = 5;

export async function doctor(flags: CommonFlags): Promise<Outcome> {
  const checks: Check[] = [];
  const check = async (name: string, look: () => string | Promise<string>): Promise<void> => {
    try {
      checks.push({ name, ok: true, detail: await look() });
    } catch (error) {
      if (!(error instanceof RoutineError)) throw error;
      checks.push({ name, ok: false, detail: `${error.message} ${error.hint ?? ""}`.trim() });
    }
  };
  let manifest: Manifest | undefined;
  let connection: Connection | undefined;
  let unknownAgent: RoutineError | undefined;
  let remotes: RemoteRoutine[] | undefined;

  await check("source", async () => {
    manifest = await sourceManifest(optionsOf(flags));
    return `${plural(manifest.routines.length, "routine")}, with no errors.`;
  });
  await check("manifest", async () => {
    const built = await builtManifest(undefined, flags);
    manifest ??= built.manifest;
    if (built.manifest.digest !== manifest.digest || manifest === built.manifest)
      await requireFresh(built.manifest, built.file, flags);
    if (built.manifest.digest !== manifest.digest)
      fail(`${printable(built.file)} was built with other settings. Build again.`);
    return `${printable(built.file)} is up to date.`;
  });
  const subject = (): Pick<Manifest, "agentId" | "installation" | "routines"> =>
    manifest ?? { ...settingsOf(flags), routines: [] };
  await check("api-key", async () => {
    connection = await connect(subject(), {}).catch((error) => {
      if (error?.code !== "agent-unknown") throw error;
      unknownAgent = error;
      return undefined;
    });
    if (!connection) return "Tilde accepts TILDE_API_KEY.";
    const { scheduler, call, target } = connection;
    remotes = await scheduler.listRoutines(call);
    await scheduler.checkTurnAccess(call);
    return `TILDE_API_KEY reads the routines and turns of team ${printable(target.teamId)}.`;
  });
  const blocker = unknownAgent ? "agent" : "api-key";
  await check("agent", () => {
    if (unknownAgent) throw unknownAgent;
    const { agent } = needs(connection, blocker);
    const problem = notReady(agent);
    return problem
      ? fail(problem)
      : `${printable(agent.id)} is enabled and has an endpoint. Its concurrency policy is ${printable(agent.concurrencyPolicy ?? "not set")}.`;
  });
  await check("tunnel", () => {
    const problem = tunnelled(needs(connection, blocker).agent);
    return problem ? fail(problem) : "The agent does not point at a development tunnel.";
  });
  await check("endpoint-key", () => checkEndpointKey(subject().agentId, needs(remotes, blocker)));
  await check("signing-key", () => checkSigningKey(subject().agentId));
  await check("drift", () =>
    checkDrift(needs(manifest, "source"), needs(connection, blocker), needs(remotes, blocker)),
  );

  const { green, red } = coloursFor(process.stdout);
  const text = (): string =>
    table(checks.map(({ name, ok, detail }) => [ok ? green("ok") : red("FAIL"), name, detail]));
  return { json: { checks }, text, failed: checks.some(({ ok }) => !ok) };
}

function fail(detail: string): never {
  throw new RoutineError("unexpected", detail);
}

function needs<T>(value: T | undefined, check: string): T {
  return value ?? fail(`Not checked: mend ${check} first.`);
}

/** Makes the calls with which the endpoint confirms a run, with the key that it would choose. */
async function checkEndpointKey(agentId: string, remotes: RemoteRoutine[]): Promise<string> {
  const access = resolveAccess({}, agentId);
  const scheduler = restClient(access);
  const id = remotes.find((remote) => remote.agentId === agentId && remote.stamp)?.id;
  const mend =
    "The endpoint could confirm no run, so each would run as unconfirmed chat. Give it a key that can read routines.";
  const read = async (): Promise<unknown> =>
    id ? (await scheduler.getRoutine(id)) && scheduler.listExecutions(id, { count: 1 }) : scheduler.listRoutines();
  const seen = await read().catch((error) =>
    error instanceof RoutineError ? fail(`${error.message} ${mend}`) : Promise.reject(error),
  );
  if (!seen) fail(`${access.names.apiKey} does not see the deployed routines. ${mend}`);
  const own = agentVariable(agentId, "API_KEY");
  return `${access.names.apiKey} can read routines.${access.names.apiKey === own ? "" : ` If the endpoint has ${own}, set it here to check that one.`}`;
}

function checkSigningKey(agentId: string): string {
  const variable = agentVariable(agentId, "WEBHOOK_SIGNING_KEY");
  const key = process.env[variable];
  if (key === undefined) return `${variable} is not set here, so it is not checked. Only the endpoint needs it.`;
  if (!key) fail(`${variable} is empty. Set it to the agent's signing key.`);
  checkCredential(key, variable);
  return `${variable} is well formed. "openbot routine run <slug> --follow" shows whether it is the right one.`;
}

function checkDrift(manifest: Manifest, { target }: Connection, remotes: RemoteRoutine[]): string {
  const faults = planSteps(target, manifest, remotes, {}).flatMap((step) => {
    const { slug, id, warning, reason } = step.action;
    const detail = slug === undefined ? warning && `It is ${reason}. Remove it in Tilde.` : syncOf(step).detail;
    return detail ? `${printable(slug ?? id)}: ${detail}` : [];
  });
  if (faults.length === 0) return "Tilde matches the source.";
  const more = faults.length > NAMED_ROUTINES ? ` And ${faults.length - NAMED_ROUTINES} more.` : "";
  return fail(`${faults.slice(0, NAMED_ROUTINES).join(" ")}${more} "openbot routine deploy --dry-run" shows the plan.`);
}
