// What the page is sent. It holds no prompt and no key.

import { HOUR_MS } from "../base/time.js";
import { parseCron } from "../cadence/parse.js";
import { firesInHour } from "../cadence/ticks.js";
import { type Health, problemsFirst } from "../status/health.js";
import type { RoutineStatus, Status } from "../status/status.js";

export interface Row extends RoutineStatus {
  health: Health;
}

/** A cron's runs in the coming seven days. */
export interface Week {
  /** One character an hour from `weekStart`: 1 if it runs in that hour. */
  hours: string;
  runsPerHour: number;
  /** The first hour is partly over, and the last hour has the rest of its runs. */
  runsInFirstHour: number;
}

export interface Overview extends Omit<Status, "routines"> {
  now: string;
  weekStart: string;
  /** Problems first. */
  rows: Row[];
  /** By a row's `activeCron`. */
  weeks: Record<string, Week>;
}

export function overviewOf({ routines, ...rest }: Status, now: Date): Overview {
  const start = now.getTime() - (now.getTime() % HOUR_MS);
  const hours = Array.from({ length: 7 * 24 + 1 }, (_, index) => new Date(start + index * HOUR_MS));
  const weekOf = (text: string): Week => {
    const cron = parseCron(text);
    return {
      hours: hours.map((hour) => Number(firesInHour(cron, hour))).join(""),
      runsPerHour: cron.minutes.length,
      runsInFirstHour: cron.minutes.filter((minute) => minute > now.getUTCMinutes()).length,
    };
  };
  const crons = new Set(routines.flatMap(({ activeCron }) => activeCron ?? []));
  return {
    ...rest,
    now: now.toISOString(),
    weekStart: new Date(start).toISOString(),
    rows: problemsFirst(routines),
    weeks: Object.fromEntries([...crons].map((cron) => [cron, weekOf(cron)])),
  };
}
