import { HOUR_MS } from "../../base/time.js";
import type { Timing } from "../../scheduler/retry.js";
import type { Deployed, Scheduler, Subject } from "../../scheduler/scheduler.js";
import type { ConnectAccess } from "./access.js";
import { findAgent } from "./agents.js";
import { chatOf } from "./chat.js";
import { agentStateOf, connectChecks } from "./checks.js";
import { connectClient } from "./client.js";
import type { Routine } from "./generated/tilde/management/v1/management_pb.js";
import { listRuns } from "./history.js";
import { freshListings, listElsewhere, listRoutines } from "./listing.js";
import { readRun } from "./outcome.js";
import { type Compressions, packPrompt } from "./prompt.js";
import { deployedOf, remoteOf } from "./routine.js";
import { runNow } from "./run-now.js";
import { routineWrites } from "./writes.js";

const LEAST_CONCURRENCY = 32;
/** Each wave of writes costs a list of all routines, so the waves grow with the deploy and their number does not. */
const MOST_WAVES = 16;

/** The `Scheduler` of Tilde's Connect API. */
export async function openConnect(
  access: ConnectAccess,
  { agentId, installation, routines }: Subject,
  timing?: Timing,
  signal?: AbortSignal,
): Promise<Scheduler> {
  const client = connectClient(access, timing);
  const agent = await findAgent(client, agentId, signal);
  const chat = chatOf(client, agent.id);
  const fresh = freshListings(client);
  const compressions: Compressions = new Map();
  const writes = routineWrites(client, agent.id, fresh, compressions);
  const whole = (routine: Routine, otherAgent?: string): Deployed => deployedOf(routine, otherAgent, compressions);

  return {
    target: { agentId, installation, url: access.url },
    agent: agentStateOf(agent),
    longestRunMs: HOUR_MS,
    concurrency: (total) => Math.max(LEAST_CONCURRENCY, Math.ceil(total / MOST_WAVES)),

    async list({ signal, ownAgentOnly } = {}) {
      const own = (await listRoutines(client, agent.id, signal)).map((routine) => whole(routine));
      const running = own.filter(({ stamp, mayFire }) => mayFire && stamp?.installation === installation);
      const names = new Set(running.filter(({ stamp }) => stamp?.enabled).map(({ name }) => name));
      const isSettled = running.length > 0 && routines.every(({ slug, enabled }) => !enabled || names.has(slug));
      // Each other agent costs a call, so they are read only when a routine is about to start on this one.
      if (ownAgentOnly || isSettled) return own;
      const others = await listElsewhere(client, agent.id, signal);
      return [...own, ...others.map(([routine, name]) => whole(routine, name)).filter(({ stamp }) => stamp)];
    },

    async get(which, { signal } = {}) {
      const routine = await (typeof which === "string"
        ? fresh(agent.id)(({ byName }) => byName.get(which), signal)
        : fresh(remoteOf(which).agentId)(({ byId }) => byId.get(which.id), signal));
      return routine && whole(routine, typeof which === "string" ? undefined : which.otherAgent);
    },

    preview(desired) {
      const packed = packPrompt(desired, compressions);
      return "error" in packed ? packed : packed.compressed ? { compressed: true } : {};
    },

    save: async (desired, previous, options) => whole(await writes.save(desired, previous, options)),
    stop: async (previous, stamp, options) => whole(await writes.stop(previous, stamp, options), previous.otherAgent),
    remove: writes.remove,
    listRuns: (routine, query) => listRuns(chat, routine, query),
    readRun: (routine, run, options) => readRun(chat, routine, run, options),
    runNow: (routine, key, options) => runNow(chat, routine, key, options),
    checks: () => connectChecks(chat, agent),
  };
}
