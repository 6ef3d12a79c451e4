import { setTimeout as sleep } from "node:timers/promises";
import { RoutineError } from "../base/errors.js";
import { type Ending, UNAVAILABLE_CODE } from "../model/ending.js";
import type { Admission } from "./arrival.js";
import type { Intake } from "./intake.js";
import { BEAT_MS, ping } from "./liveness.js";
import { readStanding, type StartedRecord, type TurnRecord } from "./records.js";

/** Short enough that a redelivery a minute after a death finds it gone. The gate, not this, keeps a turn to once. */
const TURN_LEASE_MS = 50_000;
const RIVAL_MS = 3 * BEAT_MS;

/**
 * Takes the lease on a turn that has not started, and gives undefined. For one that has, it gives the true answer.
 * A rival may yet give up, finish or prove dead, so this waits to see which.
 */
export async function leaseTurn(intake: Intake, turn: string): Promise<Admission | undefined> {
  const { claims } = intake;
  const deadline = performance.now() + RIVAL_MS;
  let isLeased = false;
  let isAnswered: (() => Promise<boolean>) | undefined;
  for (let pause = 5; ; pause = Math.min(2 * pause, 250)) {
    let started: StartedRecord | undefined;
    [isLeased, started] = await Promise.all([
      isLeased || claims.take(`turn-${turn}`, TURN_LEASE_MS, { isLease: true } satisfies TurnRecord),
      claims.read<StartedRecord>(`started-${turn}`),
    ]);
    const isLast = performance.now() > deadline;
    if (!started) {
      if (isLeased || (isLast && (await isForsaken(intake, turn)))) return undefined;
      if (isLast) throw new RoutineError(UNAVAILABLE_CODE, "Another delivery has this turn, and has not started it.");
    } else {
      // Release 0.1.0 kept no endings.
      if (started.run === undefined) return answer(intake, undefined);
      const standing = await readStanding(claims, started);
      if (standing) return answer(intake, standing.status === "suspended" ? undefined : standing);
      isAnswered ??= await ping(claims, started.run);
      if (await isAnswered()) return answer(intake, undefined);
      if (isLast) return answer(intake, { status: "failed", reason: "abandoned" });
    }
    await sleep(pause);
  }
}

/** Whether the turn is held by a claim that is no lease. After a rival's time, such a claim has no holder. */
export async function isForsaken({ claims }: Intake, turn: string): Promise<boolean> {
  return !(await claims.read<TurnRecord>(`turn-${turn}`))?.isLease;
}

export async function answer(intake: Intake, ending: Ending | undefined): Promise<Admission> {
  await intake.claims.free();
  if (!ending || ending.status === "completed") return { kind: "duplicate" };
  // Tilde may record a plain "duplicate" as a success, over the failure that it had.
  const { status, reason, scheduledAt } = ending;
  const level = status === "skipped" ? "info" : "error";
  intake.services.observer.log(level, { event: "routine.redelivered", ...intake.invocation.ids, status, reason });
  return { kind: "ended", ending: { status, reason, scheduledAt } };
}
