// Keys and values here are stored formats: a claim must still count after an upgrade. See docs/formats.md.
import { hash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../base/bounded.js";
import { RoutineError } from "../base/errors.js";
import { DAY_MS } from "../base/time.js";
import { type SkipReason, UNAVAILABLE_CODE } from "../model/ending.js";
import type { RunStore } from "../run/stores/run-store.js";
import type { RoutineTransport } from "./transport.js";

const CLAIM_TTL_MS = 8 * DAY_MS;
/** A Redis client that has lost its server queues commands and does not fail. */
const STORE_MS = 2000;
/** Longer than a delivery takes from its claim to its handler, with a slow Tilde and a slow onStart. */
const RIVAL_MS = 6000;
const MAX_COUNTED_FAILURES = 50;

/** What a continuation needs to know of the run that opened its session. */
export interface SessionRecord {
  /** Absent if the session's first marker was not confirmed. */
  transport?: RoutineTransport;
  skipped?: SkipReason | undefined;
}

/** The claims of one delivery. Every method but `commit` and `giveUp` rejects if the store does not answer. */
export class Claims {
  readonly #store: RunStore;
  readonly #agentId: string;
  readonly #token = randomUUID();
  readonly #attempted: { key: string; value: string; settled: Promise<unknown> }[] = [];
  #turn: string[] | undefined;
  #owned = false;
  #attempt = 1;

  constructor(store: RunStore, agentId: string) {
    this.#store = store;
    this.#agentId = agentId;
  }

  /** Takes signed values only, so that a replay with other headers is the same turn. Undefined for a duplicate. */
  async turn(
    routineId: string,
    signedSessionId: string | undefined,
    messageId: string,
  ): Promise<{ attempt: number } | undefined> {
    this.#turn = [routineId, signedSessionId ?? "", messageId];
    // A rival that gives up frees its claim. Calling this one a duplicate before the rival commits could lose the turn.
    const deadline = performance.now() + RIVAL_MS;
    for (let pause = 5; !(await this.#claim(this.#key("turn", ...this.#turn))); pause = Math.min(2 * pause, 250)) {
      if ((await this.#read(this.#key("started", ...this.#turn))) !== undefined) return undefined;
      if (performance.now() > deadline)
        throw new RoutineError(UNAVAILABLE_CODE, "Another delivery claimed this turn, and has not started it.");
      await sleep(pause);
    }
    this.#owned = true;
    while (this.#attempt <= MAX_COUNTED_FAILURES && (await this.#read(this.#failureKey())) !== undefined)
      this.#attempt++;
    return { attempt: this.#attempt };
  }

  /** The claim outlasts the time in which a late run of the tick could still start. */
  tick(routineId: string, scheduledAt: string, graceMs: number): Promise<boolean> {
    return this.#claim(this.#key("tick", routineId, scheduledAt), {}, CLAIM_TTL_MS + graceMs);
  }

  session(sessionId: string, record: SessionRecord): Promise<boolean> {
    return this.#claim(this.#key("session", sessionId), record);
  }

  /** Says that these claims will never be freed. If that fails, later deliveries get 503 in place of 202. */
  async commit(): Promise<void> {
    if (this.#owned && this.#turn) await this.#claim(this.#key("started", ...this.#turn)).catch(() => {});
  }

  async readSession(sessionId: string): Promise<SessionRecord | undefined> {
    const value = await this.#read(this.#key("session", sessionId));
    return value ? JSON.parse(value) : undefined;
  }

  /** Frees every claim and counts the failure, so that the turn can be delivered again. False if that is not done yet. */
  async giveUp(): Promise<boolean> {
    const attempted = this.#attempted.toReversed();
    const free = async (): Promise<void> => {
      // A claim that timed out may still land, so it is released after it has.
      await Promise.allSettled(attempted.map(({ settled }) => settled));
      if (this.#turn) await this.#store.claim(this.#failureKey(), this.#value({}), CLAIM_TTL_MS).catch(() => {});
      // The turn's goes last, or a quick retry would find its own tick taken.
      for (const { key, value } of attempted) await this.#store.release(key, value);
    };
    return within(STORE_MS / 2, free()).then(
      () => true,
      () => false,
    );
  }

  async #claim(key: string, content: object = {}, ttlMs = CLAIM_TTL_MS): Promise<boolean> {
    const value = this.#value(content);
    const settled = this.#store.claim(key, value, ttlMs);
    this.#attempted.push({ key, value, settled });
    const won = await within(STORE_MS, settled);
    if (!won) this.#attempted.pop();
    return won;
  }

  #read(key: string): Promise<string | undefined> {
    return within(STORE_MS, this.#store.read(key));
  }

  #value(content: object): string {
    return JSON.stringify({ token: this.#token, ...content });
  }

  #failureKey(): string {
    return this.#key("failure", ...(this.#turn ?? []), `${this.#attempt}`);
  }

  #key(kind: string, ...parts: string[]): string {
    return `${kind}-${hash("sha256", JSON.stringify([this.#agentId, ...parts]))}`;
  }
}
