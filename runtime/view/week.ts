import { DAY_MS, MINUTE_MS } from "../base/time.js";
import { type CadenceSpec, cadenceOf } from "../cadence/cadence.js";
import type { Series } from "./protocol.js";

/** The due ticks of each cadence in use, worked out once a day. */
export class Weeks {
  #day = 0;
  #known = new Map<string, Series[]>();

  /** From the start of the UTC day, for eight days: the page cuts its seven from them. */
  of({ cron, timezone }: CadenceSpec, now: Date): Series[] {
    const day = now.getTime() - (now.getTime() % DAY_MS);
    if (day !== this.#day) this.#known.clear();
    this.#day = day;
    const key = `${cron} ${timezone}`;
    const week =
      this.#known.get(key) ??
      seriesOf(cadenceOf({ cron, timezone }).ticksBetween(new Date(day), new Date(day + 8 * DAY_MS)));
    this.#known.set(key, week);
    return week;
  }
}

function seriesOf(ticks: Date[]): Series[] {
  const all: Series[] = [];
  for (const tick of ticks) {
    const [minute, last] = [tick.getTime() / MINUTE_MS, all.at(-1)];
    if (last?.[2] === 1) last[1] = minute - last[0];
    if (last && minute === last[0] + last[1] * last[2]) last[2]++;
    else all.push([minute, 0, 1]);
  }
  return all;
}
