import { hash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../base/bounded.js";
import { HOUR_MS } from "../base/time.js";
import type { RunStore } from "./stores/run-store.js";

/** A Redis client that has lost its server queues commands and does not fail. */
const STORE_MS = 2000;
/** How long an answer waits for the store to be tidied. The work goes on after that. */
const TIDY_MS = 1000;
const LAZY = { durable: false };

/** The part of a key after its kind. */
export function digestOf(...parts: string[]): string {
  return hash("sha256", JSON.stringify(parts));
}

export function contentOf<Content>(value: string | undefined): Content | undefined {
  // A claim that a power cut left empty still says that it was made.
  return value === undefined ? undefined : JSON.parse(value || "{}");
}

/** One delivery's use of the store. Each method that gives a value rejects if the store does not answer in time. */
export class Claims {
  readonly #store: RunStore;
  readonly #outlast: (work: Promise<unknown>) => void;
  readonly #token = randomUUID();
  #held: { key: string; value: string; settled: Promise<unknown> }[] = [];

  constructor(store: RunStore, outlast: (work: Promise<unknown>) => void) {
    this.#store = store;
    this.#outlast = outlast;
  }

  async read<Content>(key: string): Promise<Content | undefined> {
    return contentOf(await this.readValue(key));
  }

  async readValue(key: string): Promise<string | undefined> {
    return (await within(STORE_MS, this.#store.read(key))) ?? undefined;
  }

  /** Claims a key for this delivery alone, until `free`. */
  take(key: string, ttlMs: number, content: object): Promise<boolean> {
    return this.#hold(key, this.#value(content), ttlMs);
  }

  /** As `take`, and it outlasts a power cut. */
  gate(key: string, ttlMs: number, content: object): Promise<boolean> {
    return this.#hold(key, this.#value(content), ttlMs, { durable: true });
  }

  /** Claims a key for every delivery that names this owner, until one of them calls `free`. */
  async share(key: string, ttlMs: number, owner: string): Promise<boolean> {
    const value = JSON.stringify({ owner });
    if (await this.#hold(key, value, ttlMs)) return true;
    const found = await this.readValue(key);
    if (found === value) this.#held.push({ key, value, settled: Promise.resolve() });
    return found === value || (found === undefined && this.#hold(key, value, ttlMs));
  }

  /** Claims a key for good, and gives what it then holds, whoever wrote that. */
  async settle<Content extends object>(key: string, ttlMs: number, content: Content): Promise<Partial<Content>> {
    if (await this.swap(key, undefined, ttlMs, content)) return content;
    return (await this.read<Content>(key)) ?? {};
  }

  /** Removes whatever the key holds. */
  async clear(key: string): Promise<void> {
    const value = await this.readValue(key);
    if (value !== undefined) await within(STORE_MS, this.#store.release(key, value));
  }

  /** Writes for good, if the key is free or still holds `old`. Not atomic: for a moment the key is empty. */
  async swap(key: string, old: string | undefined, ttlMs: number, content: object): Promise<boolean> {
    if (old !== undefined) await within(STORE_MS, this.#store.release(key, old));
    return within(STORE_MS, this.#store.claim(key, this.#value(content), ttlMs, LAZY));
  }

  /** As `swap`, whatever the key holds. */
  async replace(key: string, ttlMs: number, content: object): Promise<void> {
    if (!(await this.swap(key, undefined, ttlMs, content)))
      await this.swap(key, await this.readValue(key), ttlMs, content);
  }

  /** Lets a claim stand until it expires. */
  keep(isKept: (key: string) => boolean): void {
    this.#held = this.#held.filter(({ key }) => !isKept(key));
  }

  /** Releases what was taken or shared, the latest first, once `after` is done. False if that is not done yet. */
  free(after?: Promise<unknown>): Promise<boolean> {
    return this.eventually(async () => {
      await after;
      for (const claim of this.#held.toReversed()) {
        // A claim that timed out may still land, so it is released after it has.
        await claim.settled.catch(() => {});
        await within(STORE_MS, this.#store.release(claim.key, claim.value));
        this.#held = this.#held.filter((other) => other !== claim);
      }
    });
  }

  /** Tries a write until the store takes it, in the background if need be. False if that is not done yet. */
  eventually(write: () => Promise<unknown>): Promise<boolean> {
    const done = persist(write);
    this.#outlast(done);
    return within(TIDY_MS, done).then(
      () => true,
      () => false,
    );
  }

  async #hold(key: string, value: string, ttlMs: number, options = LAZY): Promise<boolean> {
    const claim = { key, value, settled: this.#store.claim(key, value, ttlMs, options) };
    this.#held.push(claim);
    const won = await within(STORE_MS, claim.settled);
    if (!won) this.#held = this.#held.filter((other) => other !== claim);
    return won;
  }

  #value(content: object): string {
    return JSON.stringify({ token: this.#token, ...content });
  }
}

async function persist(write: () => Promise<unknown>): Promise<unknown> {
  const deadline = performance.now() + HOUR_MS;
  for (let pauseMs = 100; ; pauseMs = Math.min(2 * pauseMs, STORE_MS)) {
    try {
      return await write();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(pauseMs, undefined, { ref: false });
  }
}
