// What a run keeps in its store. Keys and values are stored formats, which docs/formats.md describes.
import { byCodeUnit } from "../base/text.js";
import { DAY_MS } from "../base/time.js";
import type { Ending, FailureReason, SkipReason } from "../model/ending.js";
import { type Claims, contentOf, digestOf } from "./claims.js";
import type { RoutineTransport } from "./transport.js";

export const RECORD_TTL_MS = 8 * DAY_MS;
const COMPLETED_TTL_MS = 400 * DAY_MS;

/** Under `session-`: the run that a continuation belongs to. Release 0.1.0 wrote only `transport` and `skipped`. */
export interface SessionRecord {
  /** Absent where release 0.1.0 ran a marker as chat. */
  transport?: RoutineTransport;
  skipped?: SkipReason | undefined;
  /** The digest of the run's first turn, which also names the run. */
  run?: string;
  /** The digest of the marked message. */
  text?: string;
  /** What the run is for, in ISO 8601. */
  time?: string;
  allowsOverlap?: boolean;
  /** It is a manual run of a routine that was off already. */
  wasOff?: boolean;
}

/** Under `started-`: the claim that gates a turn. Release 0.1.0 wrote no `run`. */
export interface StartedRecord {
  run?: string;
  /** Set if the turn was skipped. */
  ending?: Ending | undefined;
}

/** Under `turn-`. Without `isLease` it is release 0.1.0's, or a power cut left it empty, and it lasts for days. */
export interface TurnRecord {
  isLease?: true;
}

/** Under `refused-`: why a session's marked message did not run. */
export interface RefusedRecord {
  reason?: FailureReason;
}

/** Under `ending-`: where the run's last turn left it. */
export type Standing = Ending | { status: "suspended" };

/** Undefined while the run's first turn is live, or if its process died. */
export async function readStanding(claims: Claims, { run, ending }: StartedRecord): Promise<Standing | undefined> {
  const standing = await claims.read<Standing>(`ending-${run}`);
  return standing?.status ? standing : ending;
}

interface Place {
  key: string;
  value: string | undefined;
  time: string;
}

/** A routine's last completed run. A store cannot replace a value atomically, so a write takes the older of two places. */
export class Completions {
  readonly #claims: Claims;
  readonly #keys: string[];
  /** What `latest` read, which saves `record` a trip unless another run has written since. */
  #seen: Place[] | undefined;

  constructor(claims: Claims, agentId: string, routineId: string) {
    this.#claims = claims;
    this.#keys = ["0", "1"].map((place) => `completed-${digestOf(agentId, routineId, place)}`);
  }

  async latest(): Promise<string | undefined> {
    this.#seen = await this.#read();
    return this.#seen[1]?.time || undefined;
  }

  async record(time: string): Promise<void> {
    for (const seen of [this.#seen, undefined]) {
      const [older] = seen ?? (await this.#read());
      if (!older || time <= older.time) return;
      if (await this.#claims.swap(older.key, older.value, COMPLETED_TTL_MS, { time })) return;
    }
  }

  /** The older first. */
  async #read(): Promise<Place[]> {
    const read = async (key: string): Promise<Place> => {
      const value = await this.#claims.readValue(key);
      return { key, value, time: contentOf<{ time?: string }>(value)?.time ?? "" };
    };
    return (await Promise.all(this.#keys.map(read))).sort((a, b) => byCodeUnit(a.time, b.time));
  }
}
