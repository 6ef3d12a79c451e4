// Takes a marked message to its first turn, or to the reason why it has none.
import { RoutineError } from "../base/errors.js";
import { UNAVAILABLE_CODE } from "../model/ending.js";
import type { Admission, Firing, FiringArrival } from "./arrival.js";
import { resume } from "./continuation.js";
import type { Intake } from "./intake.js";
import { caughtUp, misfireOf, recordTtlMs } from "./misfire.js";
import { RECORD_TTL_MS, readLastCompleted, type SessionRecord } from "./records.js";
import { leaseTurn } from "./redelivery.js";
import { start } from "./start.js";
import type { RoutineTransport } from "./transport.js";

const HAD_ITS_RUN = { reason: "not-a-run", cause: "This session has had its run." } as const;

export async function admitFiring(intake: Intake, arrival: FiringArrival): Promise<Admission> {
  const { claims } = intake;
  const { routineId } = arrival;
  const [sessionKey, text] = [`session-${intake.digest(arrival.sessionKey)}`, intake.digest(arrival.text.trimEnd())];
  intake.countFailuresOf([routineId, ...arrival.turnKey]);
  let run = intake.digest(routineId, ...arrival.turnKey);

  const session = await claims.read<SessionRecord>(sessionKey);
  // Events may share a session. Any other has one firing, which may come again under a new message id.
  const hasEvents = session?.transport?.trigger === "event";
  if (session && session.run !== run) {
    if (session.run === undefined) return (await leaseTurn(intake, run)) ?? claimedByEarlierRelease(intake, session);
    if (arrival.resumes) return (await leaseTurn(intake, run)) ?? resume(intake, session, { turn: run });
    if (!hasEvents && session.text !== text) return intake.refuse(HAD_ITS_RUN);
    if (!hasEvents) run = session.run;
  }
  const redelivered = await leaseTurn(intake, run);
  if (redelivered) return redelivered;

  const [identity, attempt, lastCompletedAt] = await Promise.all([
    arrival.identify(),
    intake.readAttempt(),
    readLastCompleted(claims, intake.services.agentId, routineId),
  ]);
  if (identity.kind === "refusal") {
    // The session holds a routine's prompt, which a continuation would run as chat.
    if (identity.reason === "unknown-routine")
      await claims.settle(`refused-${intake.digest(arrival.sessionKey)}`, RECORD_TTL_MS, {});
    return intake.refuse(identity);
  }
  const firing = await caughtUp(intake, arrival, identity);
  if (!(await ownsInvocation(intake, firing, run)))
    return intake.refuse({ reason: "not-a-run", cause: "The execution that it could be has had its run." });

  const skipped = await misfireOf(intake, arrival, firing);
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
  return start(intake, { ...record, turn: run, ttlMs });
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
async function ownsInvocation(intake: Intake, firing: Firing, run: string): Promise<boolean> {
  if (firing.trigger === "schedule") return true;
  const key = `invocation-${intake.digest(firing.invocationId)}`;
  return (await intake.claims.settle(key, RECORD_TTL_MS, { owner: run })).owner === run || !firing.isPresumed;
}

async function claimedByEarlierRelease(intake: Intake, { transport }: SessionRecord): Promise<Admission> {
  if (!transport) return intake.refuse(HAD_ITS_RUN);
  await intake.claims.free();
  return { kind: "duplicate" };
}
