// Takes a marked message to its first turn, or to the reason why it has none.
import { RoutineError } from "../base/errors.js";
import { UNAVAILABLE_CODE } from "../model/ending.js";
import type { Admission, Firing, FiringArrival } from "./arrival.js";
import { resume } from "./continuation.js";
import type { Entry } from "./entry.js";
import { misfireOf, recordTtlMs } from "./misfire.js";
import { RECORD_TTL_MS, readLastCompleted, type SessionRecord } from "./records.js";
import { leaseTurn } from "./redelivery.js";
import { start } from "./start.js";
import type { RoutineTransport } from "./transport.js";

const HAD_ITS_RUN = { reason: "not-a-run", cause: "This session has had its run." } as const;

export async function admitFiring(entry: Entry, arrival: FiringArrival): Promise<Admission> {
  const { claims } = entry;
  const { routineId } = arrival;
  const [sessionKey, text] = [`session-${entry.digest(arrival.sessionKey)}`, entry.digest(arrival.text.trimEnd())];
  entry.countFailuresOf([routineId, ...arrival.turnKey]);
  let run = entry.digest(routineId, ...arrival.turnKey);

  const session = await claims.read<SessionRecord>(sessionKey);
  // Events may share a session. Any other has one firing, which may come again under a new message id.
  const hasEvents = session?.transport?.trigger === "event";
  if (session && session.run !== run) {
    if (session.run === undefined) return (await leaseTurn(entry, run)) ?? claimedByEarlierRelease(entry, session);
    if (arrival.resumes) return (await leaseTurn(entry, run)) ?? resume(entry, session, { turn: run });
    if (!hasEvents && session.text !== text) return entry.refuse(HAD_ITS_RUN);
    if (!hasEvents) run = session.run;
  }
  const redelivered = await leaseTurn(entry, run);
  if (redelivered) return redelivered;

  const [firing, attempt, lastCompletedAt] = await Promise.all([
    arrival.identify(),
    entry.readAttempt(),
    readLastCompleted(claims, entry.services.agentId, routineId),
  ]);
  if (firing.kind === "refusal") {
    // The session holds a routine's prompt, which a continuation would run as chat.
    if (firing.reason === "unknown-routine")
      await claims.settle(`refused-${entry.digest(arrival.sessionKey)}`, RECORD_TTL_MS, {});
    return entry.refuse(firing);
  }
  if (!(await ownsInvocation(entry, firing, run)))
    return entry.refuse({ reason: "not-a-run", cause: "The execution that it could be has had its run." });

  const skipped = await misfireOf(entry, arrival, firing);
  const record = {
    transport: transportOf(routineId, firing, attempt, lastCompletedAt),
    skipped,
    run,
    text,
    time: firing.time.toISOString(),
    allowsOverlap: firing.allowsOverlap,
    wasOff: Boolean(firing.isOff),
  } satisfies SessionRecord;
  const ttlMs = recordTtlMs(firing);
  if (hasEvents) await claims.replace(sessionKey, ttlMs, record);
  else if ((await claims.settle(sessionKey, ttlMs, record)).run !== run)
    throw new RoutineError(UNAVAILABLE_CODE, "Another message of this session arrived at the same time.");
  return start(entry, { ...record, turn: run, ttlMs });
}

export function transportOf(
  routineId: string,
  { slug, invocationId, trigger, time, cadence, sessionId }: Firing,
  attempt: number,
  lastCompletedAt: string | undefined,
): RoutineTransport {
  return Object.freeze({
    kind: "tilde-routine",
    routineId,
    slug,
    invocationId,
    trigger,
    scheduledAt: trigger === "schedule" ? time.toISOString() : undefined,
    timezone: cadence.timezone,
    lastCompletedAt,
    attempt,
    sessionId,
    interactive: false,
  });
}

/** A tick's claim keeps a scheduled firing to one run. This does so for the others, where they are only presumed. */
async function ownsInvocation(entry: Entry, firing: Firing, run: string): Promise<boolean> {
  if (firing.trigger === "schedule") return true;
  const key = `invocation-${entry.digest(firing.invocationId)}`;
  return (await entry.claims.settle(key, RECORD_TTL_MS, { owner: run })).owner === run || !firing.isPresumed;
}

async function claimedByEarlierRelease(entry: Entry, { transport }: SessionRecord): Promise<Admission> {
  if (!transport) return entry.refuse(HAD_ITS_RUN);
  await entry.claims.free();
  return { kind: "duplicate" };
}
