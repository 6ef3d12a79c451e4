import { setMaxListeners } from "node:events";
import { SchedulerError } from "../scheduler/error.js";
import type { RemoteOptions } from "../tilde/open.js";

export interface LineOptions extends Omit<RemoteOptions, "signal"> {
  /** Default: the system's clock. */
  now?: () => Date;
}

const SILENCE_MS = 10_000;

/** The view's line to Tilde. It counts calls, and gives up on silence long before a deploy would. */
export class Line {
  calls = 0;
  retries = 0;
  readonly remote: RemoteOptions;
  readonly now: () => Date;
  readonly #silenceMs: number;
  readonly #timers = new Map<AbortSignal | undefined, NodeJS.Timeout>();

  constructor({ tilde, variables, timing = {}, now = () => new Date() }: LineOptions) {
    this.now = now;
    this.#silenceMs = timing.timeoutMs ?? SILENCE_MS;
    const onTry = (tryNumber: number, signal?: AbortSignal): void => {
      timing.onTry?.(tryNumber, signal);
      this.calls++;
      if (tryNumber > 1) this.retries++;
      this.#timers.get(signal)?.refresh();
    };
    this.remote = { tilde, variables, timing: { ...timing, onTry } };
  }

  /** The work may take as long as it needs, as a list of many pages does, so long as its own calls keep coming. */
  async use<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    const { signal } = controller;
    setMaxListeners(0, signal);
    const timer = setTimeout(() => {
      const message = `Tilde did not answer within ${this.#silenceMs / 1000} seconds.`;
      controller.abort(new SchedulerError("unreachable", message));
    }, this.#silenceMs);
    this.#timers.set(signal, timer);
    try {
      return await work(signal);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      clearTimeout(timer);
      this.#timers.delete(signal);
    }
  }
}
