// The reads that a running agent makes. They go on until they are answered or called off.
import { within } from "../../base/bounded.js";
import type { Stamp } from "../../model/stamp.js";
import { SchedulerError } from "../../scheduler/error.js";
import { type Access, resolveAccess, type TildeOptions } from "../access.js";
import { Backoff } from "./backoff.js";
import { restClient } from "./client.js";
import type { Inquiry } from "./inquiry.js";
import type { Execution, RemoteRoutine, RemoteTrigger, RestClient, Turn } from "./records.js";
import { genuineStamp, mainTrigger } from "./routine.js";

/** For a request's first try. It doubles, so that a hang costs little and a slow Tilde is still heard. */
const FIRST_TRY_MS = 2500;
/** How far back a history that is newest first is searched. */
const HISTORY_ROWS = 500;

/** A routine that a deploy made for this agent. */
export interface Owned extends RemoteRoutine {
  stamp: Stamp;
  /** The trigger that holds its cadence. */
  main: RemoteTrigger | undefined;
}

/** Thrown for a request that was not sent, since its key was denied while it waited. */
const KEY_CHANGED = Symbol();

export class RoutineReader {
  readonly #agentId: string;
  readonly #backoff = new Backoff();
  /** The agent's key and the team's. The one to try first is first. */
  readonly #keys: Access[];

  constructor(options: TildeOptions | undefined, agentId: string) {
    this.#agentId = agentId;
    const own = resolveAccess(options, agentId);
    const teamKey = process.env.TILDE_API_KEY;
    this.#keys = teamKey && teamKey !== own.apiKey ? [own, resolveAccess({ ...options, apiKey: undefined })] : [own];
  }

  /** Undefined if no key can see it, or it is not one that a deploy made for this agent. */
  async routine(id: string, inquiry: Inquiry): Promise<Owned | undefined> {
    const routine = await this.#read((client) => client.getRoutine(id, { signal: inquiry.signal }), inquiry);
    if (!routine) return undefined;
    const owner = { ...routine, agentId: this.#agentId };
    const stamp = genuineStamp(owner, routine);
    return stamp && { ...routine, stamp, main: mainTrigger(owner, routine, stamp.slug) };
  }

  /** Oldest first. */
  turns(sessionId: string, inquiry: Inquiry): Promise<Turn[] | undefined> {
    return this.#read((client) => client.listTurns(sessionId, { signal: inquiry.signal }), inquiry);
  }

  /** Newest first. Undefined if no key can see the routine. */
  executions(id: string, sessionId: string, inquiry: Inquiry): Promise<Execution[] | undefined> {
    const query = { count: HISTORY_ROWS, sessionId, signal: inquiry.signal };
    return this.#read((client) => client.listExecutions(id, query), inquiry);
  }

  async #read<T>(ask: (client: RestClient) => Promise<T | undefined>, inquiry: Inquiry): Promise<T | undefined> {
    /** What each key has been told. A routine that a key may not see is, to that key, not there. */
    const told = new Map<Access, "denied" | "not-found">();
    for (;;) {
      inquiry.signal.throwIfAborted();
      const key = this.#keys.find((candidate) => !told.has(candidate));
      if (!key) {
        if (![...told.values()].includes("denied")) return undefined;
        told.clear();
        continue;
      }
      const isLastKey = told.size === this.#keys.length - 1;
      const isStale = (): boolean => told.size === 0 && this.#keys[0] !== key;
      const client = restClient(key, {}, (attempt) => this.#persist(attempt, { isLastKey, isStale }, inquiry));
      try {
        const answer = await ask(client);
        if (answer !== undefined && this.#keys[0] !== key) this.#keys.reverse();
        if (answer !== undefined) return answer;
        told.set(key, "not-found");
      } catch (error) {
        if (error === KEY_CHANGED) continue;
        if (!(error instanceof SchedulerError) || (error.kind !== "denied" && error.kind !== "not-found")) throw error;
        told.set(key, error.kind);
      }
    }
  }

  /** Sends one request until it is answered. A denial is left to the caller, which may have another key. */
  async #persist<T>(
    attempt: (tryNumber: number) => Promise<T>,
    { isLastKey, isStale }: { isLastKey: boolean; isStale(): boolean },
    { signal, onReply }: Inquiry,
  ): Promise<T> {
    const waitAfter = (error: unknown): number | undefined =>
      error instanceof SchedulerError && error.kind !== "not-found" && (error.kind !== "denied" || isLastKey)
        ? error.retryAfterMs
        : undefined;
    for (let tryNumber = 1; ; tryNumber++) {
      const send = (): Promise<T> =>
        isStale()
          ? Promise.reject(KEY_CHANGED)
          : within(FIRST_TRY_MS * 2 ** Math.min(tryNumber - 1, 3), attempt(tryNumber)).catch(tooSlow);
      try {
        const reply = await this.#backoff.pace(send, waitAfter, signal);
        onReply(undefined);
        return reply;
      } catch (error) {
        if (!(error instanceof SchedulerError)) throw error;
        onReply(error);
        if (error.kind === "denied" || error.kind === "not-found") throw error;
      }
    }
  }
}

function tooSlow(error: unknown): never {
  const isTimeout = error instanceof DOMException && error.name === "TimeoutError";
  throw isTimeout ? new SchedulerError("unreachable", "Tilde did not answer in time.") : error;
}
