// How others can tell that a run is still going: a lease for other runs, and a ping for its own redeliveries.
import { MINUTE_MS } from "../base/time.js";
import { type Claims, digestOf } from "./claims.js";
import { RECORD_TTL_MS } from "./records.js";

/** A redelivery waits for one beat to learn that the run lives, and for three to give it up. */
export const BEAT_MS = 2000;

/** How far ahead a lease reaches at least: room for a store's outage, and for clocks that differ. */
const LEAD_MS = 30_000;

/** A claim cannot be renewed, so the lease is a key for each minute: this one, and near its end the next. */
export class OverlapLease {
  readonly #claims: Claims;
  readonly #parts: string[];
  readonly #run: string;
  #lastMinute = 0;

  constructor(claims: Claims, agentId: string, routineId: string, run: string) {
    this.#claims = claims;
    this.#parts = [agentId, routineId];
    this.#run = run;
  }

  /** Takes the lease, or extends it. False if another run has it. A run's own earlier delivery is no obstacle. */
  async hold(): Promise<boolean> {
    const now = Date.now();
    const first = Math.floor(now / MINUTE_MS);
    // A minute that is over needs no release.
    this.#claims.keep((key) => key === this.#keyOf(first - 1));
    for (let minute = Math.max(first, this.#lastMinute + 1); minute * MINUTE_MS <= now + LEAD_MS; minute++) {
      if (!(await this.#claims.share(this.#keyOf(minute), (minute + 1) * MINUTE_MS - now, this.#run))) return false;
      this.#lastMinute = minute;
    }
    return true;
  }

  #keyOf(minute: number): string {
    return `live-${digestOf(...this.#parts, `${minute}`)}`;
  }
}

export function isLeaseKey(key: string): boolean {
  return key.startsWith("live-");
}

/** Extends the lease and answers pings, until the function that it gives is called. */
export function beat(claims: Claims, run: string, lease: OverlapLease | undefined): () => Promise<unknown> {
  let current: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    // What a failing store makes one beat miss, the next one does.
    current ??= Promise.allSettled([claims.clear(`ping-${run}`), lease?.hold()]).then(() => {
      current = undefined;
    });
  }, BEAT_MS).unref();
  return async () => {
    clearInterval(timer);
    await current;
  };
}

/** Leaves a key that a live run removes, and gives a way to see whether it has. A lease would outlast a dead run. */
export async function ping(claims: Claims, run: string): Promise<() => Promise<boolean>> {
  const key = `ping-${run}`;
  const readToken = async (): Promise<string | undefined> => (await claims.read<{ token: string }>(key))?.token;
  await claims.settle(key, RECORD_TTL_MS, {});
  const token = await readToken();
  return async () => token === undefined || (await readToken()) !== token;
}
