// Takes a marked message to its first turn, or to the reason why it has none.
import { RoutineError } from "../base/errors.js";
import { type FailureReason, UNAVAILABLE_CODE } from "../model/ending.js";
import type { Admission, Firing, FiringArrival } from "./arrival.js";
import { resume } from "./continuation.js";
import type { Intake } from "./intake.js";
import { caughtUp, misfireOf, recordTtlMs } from "./misfire.js";
import { Completions, RECORD_TTL_MS, type RefusedRecord, type SessionRecord } from "./records.js";
import { answer, isForsaken, leaseTurn } from "./redelivery.js";
import { start } from "./start.js";
import type { RoutineTransport } from "./transport.js";

const HAD_ITS_RUN = { reason: "not-a-run", cause: "This session has had its run." } as const;

export async function admitFiring(intake: Intake, arrival: FiringArrival): Promise<Admission> {
  const turn = intake.digest(arrival.routineId, ...arrival.turnKey);
  intake.countFailuresOf([arrival.routineId, ...arrival.turnKey]);
  const readSession = (): Promise<SessionRecord | undefined> =>
    intake.claims.read(`session-${intake.digest(arrival.sessionKey)}`);
  const reading = readSession();
  reading.catch(() => {});
  const redelivered = await leaseTurn(intake, turn);
  if (redelivered) return redelivered;
  // Release 0.1.0 takes its record back when it gives up, which it may have done while we waited for its claim.
  const session = await reading.then((found) => (found && !found.run ? readSession() : found));

  if (!session) return open(intake, arrival, turn);
  if (session.run === undefined) return claimedByEarlierRelease(intake, session, turn);
  if (session.run === turn) return open(intake, arrival, turn);
  if (arrival.resumes) return resume(intake, session, { turn });
  // Events may share a session. Any other has one firing, which may come again under a new message id.
  if (session.transport?.trigger === "event") return open(intake, arrival, turn, true);
  if (session.text !== intake.digest(arrival.text.trimEnd())) return intake.refuse(HAD_ITS_RUN);
  return (await leaseTurn(intake, session.run)) ?? open(intake, arrival, session.run);
}

/** For a firing that has not started, and whose lease this delivery holds. */
async function open(intake: Intake, arrival: FiringArrival, run: string, followsEvent = false): Promise<Admission> {
  const { claims } = intake;
  const { routineId } = arrival;
  const session = intake.digest(arrival.sessionKey);
  // The session may hold a routine's prompt, which a continuation would otherwise run as chat.
  const markRefused = (reason: FailureReason): Promise<unknown> =>
    claims.settle<RefusedRecord>(`refused-${session}`, RECORD_TTL_MS, { reason });
  const completions = new Completions(claims, intake.services.agentId, routineId);
  const [identity, attempt, lastCompletedAt] = await Promise.all([
    arrival.identify().catch(async (error) => {
      await markRefused("unavailable");
      throw error;
    }),
    intake.readAttempt(),
    completions.latest(),
  ]);
  if (identity.kind === "refusal") {
    await markRefused(identity.reason);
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
    text: intake.digest(arrival.text.trimEnd()),
    time: firing.time.toISOString(),
    allowsOverlap: firing.allowsOverlap,
    wasOff: Boolean(firing.isOff) && !skipped,
  } satisfies SessionRecord;
  const ttlMs = recordTtlMs(firing);
  if (followsEvent) await claims.replace(`session-${session}`, ttlMs, record);
  else if ((await claims.settle(`session-${session}`, ttlMs, record)).run !== run)
    throw new RoutineError(UNAVAILABLE_CODE, "Another message of this session arrived at the same time.");
  return start(intake, { ...record, turn: run, ttlMs, completions });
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

/** For a message that has not started, in a session that release 0.1.0 recorded. */
async function claimedByEarlierRelease(intake: Intake, { transport }: SessionRecord, turn: string): Promise<Admission> {
  if (!transport) return intake.refuse(HAD_ITS_RUN);
  // If it claimed this very message, it stopped at its gate, on one side or the other.
  return answer(intake, (await isForsaken(intake, turn)) ? { status: "failed", reason: "abandoned" } : undefined);
}
