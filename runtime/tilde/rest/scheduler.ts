import { RoutineError } from "../../base/errors.js";
import { printable } from "../../base/text.js";
import { SchedulerError } from "../../scheduler/error.js";
import type { Timing } from "../../scheduler/retry.js";
import type { Deployed, Scheduler, Subject } from "../../scheduler/scheduler.js";
import type { Access } from "../access.js";
import { agentStateOf, restChecks } from "./checks.js";
import { CONCURRENCY, restClient } from "./client.js";
import { routineIdOf, runIdOf } from "./ids.js";
import { placesOf } from "./places.js";
import type { RemoteRoutine } from "./records.js";
import { deployedOf, remoteOf, writeOf } from "./routine.js";
import { listRuns, readRun } from "./runs.js";

/** The `Scheduler` of Tilde's REST API. The reply about the agent names the org and team that ids derive from. */
export async function openRest(
  access: Access,
  { agentId, installation, routines }: Subject,
  timing?: Timing,
  signal?: AbortSignal,
): Promise<Scheduler> {
  const client = restClient(access, timing);
  const prompts = routines.map(({ prompt }) => prompt);
  const agent = await client.getAgent(agentId, { signal, prompts });
  if (!agent) {
    const message = `Tilde has no agent "${printable(agentId)}" in team ${access.teamId}.`;
    const hint = `Register the agent first, or check the agentId setting and ${access.names.teamId}.`;
    throw new RoutineError("agent-unknown", message, hint);
  }
  const target = { orgId: agent.orgId, teamId: agent.teamId, agentId, installation };
  const slugs = new Map(routines.map(({ slug }) => [routineIdOf(target, slug), slug]));
  const whole = (remote: RemoteRoutine): Deployed => deployedOf(target, remote, slugs);
  const placeOf = (slug: string): string => {
    const id = routineIdOf(target, slug);
    slugs.set(id, slug);
    return id;
  };

  const promptOf = new Map(routines.map(({ slug, prompt }) => [slug, prompt]));
  const places = placesOf(client);

  return {
    target,
    agent: agentStateOf(agent),
    concurrency: () => CONCURRENCY,

    async list(options) {
      const remotes = await client.listRoutines({ ...options, prompts });
      places.noteList(remotes, slugs.keys());
      return remotes
        .map(whole)
        .filter(({ slug, otherAgent, stamp }) => slug !== undefined || otherAgent === undefined || stamp);
    },

    async get(which, options) {
      const [id, prompt] = typeof which === "string" ? [placeOf(which), promptOf.get(which)] : [which.id, which.prompt];
      // Checking each 404 for an echo of every prompt would take time by the square of their number.
      const remote = await client.getRoutine(id, { ...options, prompts: [prompt ?? ""] });
      if (!remote) places.noteFree(id);
      return remote && whole(remote);
    },

    readCreated: async (created, options) => (await places.read(created.map(placeOf), options)).map(whole),

    preview: ({ slug }) => ({ id: routineIdOf(target, slug) }),

    async save(desired, previous, options) {
      if (!previous && !(await places.take(placeOf(desired.slug), options))) throw conflict();
      const call = { ...options, prompts: [desired.prompt, previous?.prompt ?? ""] };
      const stored = await client.putRoutine(writeOf(target, desired), previous && remoteOf(previous), call);
      // The contract gives neither a first version nor how a new routine's two times compare, so it takes both signs.
      const wasThere = stored.version > 1 && stored.updatedAt > (stored.createdAt ?? stored.updatedAt);
      return { ...whole(stored), ...(!previous && wasThere && { replacedAnother: true }) };
    },

    stop: async (previous, stamp, options) =>
      whole(await client.switchOff(remoteOf(previous), stamp, { ...options, prompts: [previous.prompt] })),

    async remove(previous, options) {
      const call = { ...options, prompts: [previous.prompt] };
      // Nor has a delete a version.
      const current = await client.getRoutine(previous.id, call);
      if (current && whole(current).edition !== previous.edition) throw conflict();
      if (current) await client.deleteRoutine(previous.id, call);
    },

    listRuns: (routine, query) => listRuns(client, remoteOf(routine), query),

    readRun: (_routine, run, options) => readRun(client, run, options),

    async runNow({ id, prompt }, key, options) {
      const runId = runIdOf(id, key);
      return { routineId: id, runId, sessionId: await client.startRun(id, runId, { ...options, prompts: [prompt] }) };
    },

    checks: (deployed) => restChecks(client, agent, deployed),
  };
}

function conflict(): SchedulerError {
  return new SchedulerError("conflict", "Someone else wrote the routine first.");
}
