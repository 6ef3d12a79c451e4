// Anyone in a chat can type a marker, and Tilde's request does not name a routine. So we ask Tilde.
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, MINUTE_MS } from "../../base/time.js";
import { type Cadence, cadenceOf } from "../../cadence/cadence.js";
import type { FailureReason } from "../../model/ending.js";
import { splitGuard } from "../../model/spare-guard.js";
import { deployedCadence, sinceOf } from "../../scheduler/deployed.js";
import { type Inquiry, inquire, type Patience } from "./inquiry.js";
import type { Execution } from "./records.js";
import { triggerKindOf } from "./routine.js";
import type { Owned, RoutineReader } from "./routine-reader.js";

/** Between reads of a history that lacks the session. After the last, Tilde has said no. */
const PAUSES_MS = [100, 300, 900, 2200];
/** An execution with no session is a candidate for this long. */
const FRESH_MS = 5 * MINUTE_MS;
/** By then the session's claims may have expired, so their absence shows nothing. */
const FORGOTTEN_MS = 7 * DAY_MS;
/** How many requests the history is worth once the routine itself names the session. It then adds only an id. */
const OPTIONAL_REQUESTS = 3;

export interface Marked {
  routineId: string;
  sessionId: string;
  text: string;
}

export interface Confirmed {
  slug: string;
  invocationId: string;
  trigger: "schedule" | "manual" | "event";
  cadence: Cadence;
  allowsOverlap: boolean;
  time: Date;
  isSpare: boolean;
  catchesUp?: Date;
  isOff: boolean;
  isPresumed: boolean;
}

export interface Denied {
  reason: FailureReason;
  cause: string;
}

/** What an execution says of a firing, or the routine's own record of its last one. */
type Fired = Pick<Execution, "id" | "triggerId" | "signalDeliveryId" | "startedAt">;

/** Asks whether the routine opened this session. Rejects with a `RoutineError` if Tilde cannot be asked in time. */
export async function confirm(reader: RoutineReader, marked: Marked, patience: Patience): Promise<Confirmed | Denied> {
  for (let round = 0; ; round++) {
    const { routine, rows, last } = await inquire(patience, (inquiry) => look(reader, marked, inquiry));
    if (!routine)
      return { reason: "unknown-routine", cause: "The marker names no routine that was deployed for this agent." };
    // Its cover alone would pass every spare for a tick.
    if (!routine.stamp.cadence && splitGuard(routine.instruction).guarded)
      return { reason: "unknown-routine", cause: "Its stamp has no cadence that this agent can read." };
    const isInstruction = marked.text.trimEnd() === routine.instruction.trimEnd();
    const named = rows.find(({ sessionId }) => sessionId === marked.sessionId);
    const fresh = rows.filter(({ sessionId, startedAt }) => !sessionId && Date.now() - +startedAt < FRESH_MS);
    const scheduled = fresh.filter((row) => triggerKindOf(routine, row) === "schedule");

    const proven = named ?? (last && (scheduled.findLast(({ startedAt }) => +startedAt === +last.startedAt) ?? last));
    if (proven && !isInstruction && Date.now() - +proven.startedAt > FORGOTTEN_MS)
      return { reason: "not-a-run", cause: "This session has had its run." };
    if (proven) return confirmed(routine, proven, !isInstruction);

    const pause = PAUSES_MS[round];
    const isLastRound = pause === undefined || performance.now() + 2 * pause > patience.until;
    // Presuming a tick applies every rule. Anything else would waive some, so it is worth waiting to know.
    const presumed = (isLastRound || fresh.length === 1 ? scheduled[0] : undefined) ?? (isLastRound && fresh[0]);
    if (presumed && isInstruction) return confirmed(routine, presumed, true);
    if (isLastRound) return { reason: "not-a-run", cause: "This session is not one of the routine's runs." };
    await sleep(pause);
  }
}

/** Reads the routine and its history together. */
async function look(
  reader: RoutineReader,
  { routineId, sessionId }: Marked,
  inquiry: Inquiry,
): Promise<{ routine: Owned | undefined; rows: Execution[]; last?: Fired | undefined }> {
  let requests = 0;
  let stopListing!: (rows: undefined) => void;
  const enough = new Promise<undefined>((resolve) => {
    stopListing = resolve;
  });
  const listed = reader.executions(routineId, sessionId, {
    ...inquiry,
    onReply(error) {
      inquiry.onReply(error);
      // After a turn of the loop, so that a page which holds the session is still used.
      if (++requests >= OPTIONAL_REQUESTS) setImmediate(stopListing, undefined);
    },
  });
  listed.catch(() => {});
  const routine = await reader.routine(routineId, inquiry);
  if (!routine) return { routine, rows: [] };
  const last = lastFiring(routine, sessionId);
  const rows = await (last ? Promise.race([listed.catch(() => undefined), enough]) : listed);
  return { routine, rows: rows ?? [], last };
}

/** A routine's last session follows its scheduled runs only, so it proves one. */
function lastFiring(routine: Owned, sessionId: string): Fired | undefined {
  const trigger =
    routine.triggers.find(({ lastSessionId }) => lastSessionId === sessionId) ??
    (routine.lastSessionId === sessionId ? routine.main : undefined);
  if (!trigger || trigger.isEvent || !routine.lastRunAt) return undefined;
  return { id: sessionId, triggerId: trigger.id, signalDeliveryId: undefined, startedAt: routine.lastRunAt };
}

function confirmed(routine: Owned, fired: Fired, isPresumed: boolean): Confirmed {
  const { stamp, main, triggers, updatedAt } = routine;
  const own = triggers.find(({ id }) => id === fired.triggerId) ?? main;
  const trigger = triggerKindOf(routine, fired);
  // A cron that someone added in Tilde has ticks of its own. One that we cannot read has a tick whenever it fires.
  const isAdded = trigger === "schedule" && own !== main;
  const cadence =
    deployedCadence({ cron: own?.cron, stamp: isAdded ? undefined : stamp }) ??
    cadenceOf({ cron: "* * * * *", timezone: "UTC" });
  // The stamp's time is by the deployer's clock, and an edit in Tilde leaves none. Tilde's own time then decides.
  const isOfOldCron =
    fired.startedAt <= updatedAt && +fired.startedAt - +cadence.firingOf(fired.startedAt).time >= MINUTE_MS;
  const since = isOfOldCron ? new Date(+updatedAt + 1) : sinceOf({ cron: main?.cron, stamp, changedAt: updatedAt });
  return {
    slug: stamp.slug,
    invocationId: fired.id,
    trigger,
    cadence,
    allowsOverlap: stamp.overlap === "allow",
    ...(trigger === "schedule" ? cadence.firingOf(fired.startedAt, since) : { time: fired.startedAt, isSpare: false }),
    isOff: !routine.enabled || own?.enabled === false,
    isPresumed,
  };
}
