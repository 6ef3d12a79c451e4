import { RoutineError } from "../../base/errors.js";
import { printable } from "../../base/text.js";
import { SchedulerError } from "../../scheduler/error.js";
import type { Timing } from "../../scheduler/retry.js";
import type { CallOptions, Deployed, Scheduler, Subject } from "../../scheduler/scheduler.js";
import type { Access } from "../access.js";
import { agentStateOf, restChecks } from "./checks.js";
import { restClient } from "./client.js";
import { routineIdOf, runIdOf } from "./ids.js";
import type { RemoteRoutine } from "./records.js";
import { deployedOf, remoteOf, writeOf } from "./routine.js";
import { listRuns, readRun } from "./runs.js";

const CONCURRENCY = 16;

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

  /** Places that a read of their own has shown to be free, and the one list that speaks for all others. */
  const seenFree = new Set<string>();
  let taken: Promise<Set<string>> | undefined;
  // A create has no version, so it would replace whatever has taken its id while a plan waited for approval.
  const requireFree = async (id: string, options?: CallOptions): Promise<void> => {
    if (seenFree.delete(id)) return;
    taken ??= client.listRoutines(options).then((remotes) => new Set(remotes.map((remote) => remote.id)));
    const ids = await taken.catch((error) => {
      taken = undefined;
      throw error;
    });
    if (ids.has(id)) throw conflict();
    ids.add(id);
  };

  return {
    target,
    agent: agentStateOf(agent),
    createCanReplace: true,
    concurrency: () => CONCURRENCY,

    list: async (options) =>
      (await client.listRoutines({ ...options, prompts }))
        .map(whole)
        .filter(({ slug, otherAgent, stamp }) => slug !== undefined || otherAgent === undefined || stamp),

    async get(which, options) {
      const id = typeof which === "string" ? placeOf(which) : which.id;
      const remote = await client.getRoutine(id, { ...options, prompts });
      if (!remote) seenFree.add(id);
      return remote && whole(remote);
    },

    preview: ({ slug }) => ({ id: routineIdOf(target, slug) }),

    async save(desired, previous, options) {
      if (!previous) await requireFree(placeOf(desired.slug), options);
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
