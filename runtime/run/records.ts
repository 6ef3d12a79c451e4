// What a run keeps in its store. Keys and values are stored formats, which docs/formats.md describes.
import { byCodeUnit } from "../base/text.js";
import { DAY_MS } from "../base/time.js";
import type { Ending, SkipReason } from "../model/ending.js";
import { type Claims, digestOf } from "./claims.js";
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

/** Under `ending-`: where the run's last turn left it. */
export type Standing = Ending | { status: "suspended" };

/** Undefined while the run's first turn is live, or if its process died. */
export async function readStanding(claims: Claims, { run, ending }: StartedRecord): Promise<Standing | undefined> {
  const standing = await claims.read<Standing>(`ending-${run}`);
  return standing?.status ? standing : ending;
}

/** A store cannot replace a value atomically. So there are two places for it, and a write takes the older. */
async function readCompletions(claims: Claims, agentId: string, routineId: string): Promise<[string, string][]> {
  const keys = ["0", "1"].map((place) => `completed-${digestOf(agentId, routineId, place)}`);
  const places = await Promise.all(
    keys.map(async (key): Promise<[string, string]> => [key, (await claims.read<{ time?: string }>(key))?.time ?? ""]),
  );
  return places.sort(([, a], [, b]) => byCodeUnit(a, b));
}

export async function readLastCompleted(
  claims: Claims,
  agentId: string,
  routineId: string,
): Promise<string | undefined> {
  return (await readCompletions(claims, agentId, routineId))[1]?.[1] || undefined;
}

export async function recordCompleted(claims: Claims, agentId: string, routineId: string, time: string): Promise<void> {
  const [older] = await readCompletions(claims, agentId, routineId);
  if (older && time > older[1]) await claims.replace(older[0], COMPLETED_TTL_MS, { time });
}
