// The last steps before a run's handler, and the first after it. A firing and a continuation share them.
import type { Ending, SkipReason } from "../model/ending.js";
import type { Admission } from "./arrival.js";
import type { Intake } from "./intake.js";
import { beat, isLeaseKey, OverlapLease } from "./liveness.js";
import { noteFor } from "./note.js";
import { causeOf } from "./observer.js";
import type { StartEvent } from "./options.js";
import type { Completions, Standing, StartedRecord } from "./records.js";
import { leaseTurn } from "./redelivery.js";
import type { RoutineTransport } from "./transport.js";
import { type End, type Interruption, Turn } from "./turn.js";

export interface Start {
  transport: RoutineTransport;
  /** The digest that names the run. */
  run: string;
  /** The digest of the turn to start at most once. Undefined where a redelivery cannot be told. */
  turn: string | undefined;
  ttlMs: number;
  /** What the run is for, in ISO 8601. */
  time: string;
  allowsOverlap: boolean;
  completions: Completions;
  skipped: SkipReason | undefined;
  /** For a continuation: where the run stood, and where this turn's end leaves it. */
  standing?: Ending;
  endsAs?(end: End): End;
}

export async function start(intake: Intake, plan: Start): Promise<Admission> {
  const { claims, invocation, services } = intake;
  const { transport, run, turn, standing, endsAs = (end): End => end } = plan;
  const { routineId, scheduledAt } = transport;
  const event: StartEvent = { transport, ...(standing && { continuation: true }) };
  const lease = plan.allowsOverlap ? undefined : new OverlapLease(claims, services.agentId, routineId, run);
  const passGate = async (ending?: Ending): Promise<boolean> =>
    turn === undefined || claims.gate(`started-${turn}`, plan.ttlMs, { run, ending } satisfies StartedRecord);
  const loseGate = async (): Promise<Admission> => {
    // The overlap lease is the winner's too.
    claims.keep(() => true);
    return (
      (await leaseTurn(intake, turn as string)) ?? intake.giveUp("Another delivery had this turn, and gave it up.")
    );
  };
  const record = (state: Standing): Promise<unknown> =>
    Promise.all([
      claims.eventually(() => claims.replace(`ending-${run}`, plan.ttlMs, state)),
      state.status === "completed" && claims.eventually(() => plan.completions.record(plan.time)),
    ]);

  const skipped = plan.skipped ?? (lease && !(await lease.hold()) ? "overlap" : undefined);
  if (skipped) {
    const { status, reason } = endsAs({ status: "skipped", reason: skipped });
    const ending = { status, reason, scheduledAt };
    if (!(await passGate(ending))) return loseGate();
    claims.keep((key) => !isLeaseKey(key));
    await Promise.all([claims.free(), standing && record(ending)]);
    return { kind: "ended", ending: await intake.report(event, ending) };
  }

  const tooLate = "The request ended before the handler could start.";
  if (interruptionOf(intake)) return intake.giveUp(tooLate);
  await services.observer.started(event, intake.idsOf(event));
  let hasGate: boolean;
  try {
    hasGate = !interruptionOf(intake) && (await passGate());
  } catch (error) {
    const ending: Ending = { status: "failed", reason: "unavailable" };
    return (await Promise.all([intake.giveUp(causeOf(error)), intake.report(event, ending)]))[0];
  }
  const interruption = interruptionOf(intake);
  if (interruption)
    return (await Promise.all([intake.giveUp(tooLate), intake.report(event, { status: interruption })]))[0];
  if (!hasGate) return loseGate();

  claims.keep((key) => !isLeaseKey(key));
  const stopBeating = beat(claims, run, lease);
  return {
    kind: "turn",
    turn: new Turn({
      transport,
      invocation,
      standing,
      note: services.hasNote ? noteFor(transport, plan.time) : undefined,
      // The run is not over, so its lease is left to expire. A tick must not slip in before a prompt resumption.
      onSuspend: () => Promise.all([record({ status: "suspended" }), stopBeating()]),
      async onEnd(own, usage) {
        const end = endsAs(own);
        // Stored first: a hook may start the routine again, or be the last thing that the process does.
        await Promise.all([
          record({ status: end.status, reason: end.reason, scheduledAt }),
          claims.free(stopBeating()),
        ]);
        return intake.report(event, end, usage);
      },
    }),
  };
}

function interruptionOf({ invocation: { isCancelled, at, timeoutMs } }: Intake): Interruption | undefined {
  if (isCancelled()) return "cancelled";
  return timeoutMs !== undefined && performance.now() - at >= timeoutMs ? "timed-out" : undefined;
}
