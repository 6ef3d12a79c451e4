import { RoutineError } from "../base/errors.js";
import { memo } from "../base/memo.js";
import { printable } from "../base/text.js";
import { DAY_MS, floorTo, MINUTE_MS } from "../base/time.js";

/** An instant at which a zone's clocks change, with its offsets from UTC on either side. All are milliseconds. */
export interface ClockChange {
  at: number;
  before: number;
  after: number;
}

// No zone keeps an offset for less than a week, so probes this far apart miss no change.
const PROBE_MS = 6 * DAY_MS;
const BLOCK_MS = 64 * PROBE_MS;

/** A zone's offsets from UTC, from this Node's own data. */
export class Zone {
  readonly name: string;
  // None for UTC, since the first use of Intl costs 20 ms.
  readonly #format: Intl.DateTimeFormat | undefined;
  readonly #blocks = memo<number, ClockChange[]>(256);

  constructor(name: string) {
    this.name = name;
    if (name !== "UTC") this.#format = offsetFormat(name);
  }

  offsetAt(time: number): number {
    const [, sign, hours, minutes] = /GMT([+-])(\d+):(\d+)/.exec(this.#format?.format(time) ?? "") ?? [];
    return sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS : 0;
  }

  changesBetween(from: number, to: number): ClockChange[] {
    if (!this.#format) return [];
    const changes: ClockChange[] = [];
    for (let start = floorTo(from - 1, BLOCK_MS); start < to; start += BLOCK_MS) {
      changes.push(...this.#blocks(start, () => this.#findChanges(start)));
    }
    return changes.filter(({ at }) => at >= from && at < to);
  }

  #findChanges(start: number): ClockChange[] {
    const changes: ClockChange[] = [];
    for (let probe = start, before = this.offsetAt(start); probe < start + BLOCK_MS; probe += PROBE_MS) {
      const after = this.offsetAt(probe + PROBE_MS);
      if (after === before) continue;
      let [low, at] = [probe, probe + PROBE_MS];
      while (at - low > MINUTE_MS) {
        const middle = floorTo((low + at) / 2, MINUTE_MS);
        if (this.offsetAt(middle) === before) low = middle;
        else at = middle;
      }
      changes.push({ at, before, after });
      before = after;
    }
    return changes;
  }
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    throw new RoutineError(
      "timezone",
      `This Node (${process.version}) has no data for the time zone "${printable(timeZone, 80)}".`,
      "Upgrade Node wherever routines are built, deployed or run, or name an older zone that has the same clocks.",
    );
  }
}

const zones = memo<string, Zone>(1024);

/** Throws a `RoutineError` if this Node does not know the zone. */
export function zoneOf(name: string): Zone {
  return zones(name, () => new Zone(name));
}
