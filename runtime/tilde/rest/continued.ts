// What has happened in Tilde between a run's first turn and a continuation.
import { inquire, type Patience } from "./inquiry.js";
import type { RoutineReader } from "./routine-reader.js";

/** A key may be unable to read turns, and that must not hold a run up for long. */
const TURNS_MS = 2000;

/** Whether a run's routine has been stopped or removed. Rejects with a `RoutineError` if Tilde cannot be asked. */
export async function isOff(
  reader: RoutineReader,
  { routineId, trigger }: { routineId: string; trigger: string },
  patience: Patience,
): Promise<boolean> {
  const routine = await inquire(patience, (inquiry) => reader.routine(routineId, inquiry));
  return !routine?.enabled || (trigger !== "event" && routine.main?.enabled === false);
}

/** Whose the session's latest new input was. Undefined if that cannot be told. */
export async function lastInput(
  reader: RoutineReader,
  sessionId: string,
  patience: Patience,
): Promise<"chat" | "firing" | undefined> {
  const now = performance.now();
  const until = now + Math.min(TURNS_MS, (patience.until - now) / 4);
  const turns = await inquire({ ...patience, until }, (inquiry) => reader.turns(sessionId, inquiry)).catch(() => []);
  const kinds = turns?.filter(({ status }) => status !== "pending").map(({ kind }) => kind);
  return kinds?.findLast((kind) => kind === "chat" || kind === "firing");
}
