const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
/** However long Tilde asks for, so that one reply cannot shut the agent's routines out. */
const LONGEST_ASKED_MS = 60_000;
const FIRST_WIDTH = 32;
const GREATEST_WIDTH = 64;

/**
 * One back-off for all ticks, so that a burst does not meet a rate limit with a storm of retries.
 * A refusal pauses every call, and halves how many may be under way. Each answer widens that a little.
 */
export class Backoff {
  #width = FIRST_WIDTH;
  #underWay = 0;
  #pauseMs = FIRST_PAUSE_MS;
  #pause: NodeJS.Timeout | undefined;
  /** Calls that were sent before a pause fail together, and count as one refusal. */
  #pauses = 0;
  readonly #waiting = new Set<() => void>();

  /** Makes the call when its turn comes. `waitAfter` gives how long an error asks for, or undefined if it is an answer. */
  async pace<T>(
    call: () => Promise<T>,
    waitAfter: (error: unknown) => number | undefined,
    signal: AbortSignal,
  ): Promise<T> {
    await this.#enter(signal);
    const pauses = this.#pauses;
    try {
      const result = await call();
      this.#width = Math.min(this.#width + 1 / this.#width, GREATEST_WIDTH);
      if (pauses === this.#pauses) this.#pauseMs = FIRST_PAUSE_MS;
      return result;
    } catch (error) {
      const askedMs = signal.aborted ? undefined : waitAfter(error);
      if (askedMs !== undefined && pauses === this.#pauses) this.#slowDown(askedMs);
      throw error;
    } finally {
      this.#underWay--;
      this.#admit();
    }
  }

  #enter(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const go = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      const leave = (): void => {
        this.#waiting.delete(go);
        reject(signal.reason);
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#waiting.add(go);
      this.#admit();
    });
  }

  #admit(): void {
    for (const go of this.#waiting) {
      if (this.#pause || this.#underWay >= Math.floor(this.#width)) return;
      this.#waiting.delete(go);
      this.#underWay++;
      go();
    }
  }

  #slowDown(askedMs: number): void {
    // The spread keeps an agent's instances from coming back together.
    const pauseMs = Math.max(Math.min(askedMs, LONGEST_ASKED_MS), this.#pauseMs * (1 + Math.random() / 4));
    this.#pauses++;
    // Two, so that a routine and its history are still read together.
    this.#width = Math.max(this.#width / 2, 2);
    this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
    this.#pause = setTimeout(() => {
      this.#pause = undefined;
      this.#admit();
    }, pauseMs).unref();
  }
}
