// Tilde can read one routine only by listing them all, and each write needs a read that began after it was asked for.
// So the callers that are waiting share one read, and the next begins when they have acted on it.
import { setImmediate } from "node:timers/promises";
import { within } from "../../base/bounded.js";

/** How long one slow caller may hold up the next wave. */
const PATIENCE_MS = 1000;

export type WithFresh<Value> = <Result>(
  act: (value: Value) => Result | Promise<Result>,
  signal: AbortSignal | undefined,
) => Promise<Result>;

interface Wave<Value> {
  value: Promise<Value>;
  acts: Promise<unknown>[];
  /** How many callers have not given up. */
  wanted: number;
  controller: AbortController;
}

export function inWaves<Value>(read: (signal: AbortSignal) => Promise<Value>): WithFresh<Value> {
  let gathering: Wave<Value> | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  const close = (wave: Wave<Value>): void => {
    if (gathering === wave) gathering = undefined;
  };
  const gather = (): Wave<Value> => {
    const value = previous.then(async () => {
      await setImmediate();
      close(wave);
      return read(wave.controller.signal);
    });
    const wave: Wave<Value> = { value, acts: [], wanted: 0, controller: new AbortController() };
    previous = value.then(() => within(PATIENCE_MS, Promise.allSettled(wave.acts))).catch(() => {});
    return wave;
  };

  return async (act, signal) => {
    signal?.throwIfAborted();
    gathering ??= gather();
    const wave = gathering;
    wave.wanted++;
    const acted = new Promise<Value>((resolve, reject) => {
      const giveUp = (): void => {
        reject(signal?.reason);
        if (--wave.wanted > 0) return;
        close(wave);
        wave.controller.abort();
      };
      signal?.addEventListener("abort", giveUp);
      wave.value.then(resolve, reject).finally(() => signal?.removeEventListener("abort", giveUp));
    }).then(act);
    wave.acts.push(acted);
    return acted;
  };
}
