// Takes a run on in a later turn, unless it has ended in a way that no turn may undo.
import type { Ending } from "../model/ending.js";
import type { Admission, ContinuationArrival } from "./arrival.js";
import type { Intake } from "./intake.js";
import { causeOf } from "./observer.js";
import {
  Completions,
  RECORD_TTL_MS,
  type RefusedRecord,
  readStanding,
  type SessionRecord,
  type StartedRecord,
} from "./records.js";
import { start } from "./start.js";

export async function admitContinuation(intake: Intake, arrival: ContinuationArrival): Promise<Admission> {
  const { claims } = intake;
  const digest = intake.digest(arrival.sessionKey);
  let session: SessionRecord | undefined;
  let refused: RefusedRecord | undefined;
  try {
    [session, refused] = await Promise.all([
      claims.read<SessionRecord>(`session-${digest}`),
      claims.read<RefusedRecord>(`refused-${digest}`),
    ]);
  } catch (error) {
    // Most continuations are a chat's, which must not depend on the store.
    const input = arrival.hasMarker ? "firing" : await arrival.lastInput();
    if (input === "firing") throw error;
    const entry = { event: "continuation.unchecked", ...intake.invocation.ids, cause: causeOf(error) };
    intake.services.observer.log("error", entry);
    return intake.chat(true);
  }
  if (!arrival.hasMarker) {
    if (!session && !refused) return intake.chat(true);
    // Where Tilde cannot say, it is a chat only if nothing shows that the marker may have been a routine's.
    const isRoutines = session?.transport !== undefined || (refused !== undefined && refused.reason !== "not-a-run");
    if (((await arrival.lastInput()) ?? (isRoutines ? "firing" : "chat")) === "chat") return intake.chat(true);
  }
  if (session?.transport) return resume(intake, session, arrival);
  return intake.refuse({ reason: refused?.reason ?? "not-a-run", cause: "It continues no run." });
}

interface Resumption extends Partial<Pick<ContinuationArrival, "isReminder" | "isOff">> {
  /** The digest of this turn, if its redeliveries can be told from further continuations. */
  turn?: string;
}

export async function resume(intake: Intake, session: SessionRecord, resumption: Resumption): Promise<Admission> {
  const { claims } = intake;
  // Release 0.1.0 knew neither zones nor earlier runs, and JSON drops what is undefined.
  const defaults = { timezone: "UTC", scheduledAt: undefined, lastCompletedAt: undefined };
  const transport = Object.freeze({ ...defaults, ...session.transport }) as NonNullable<SessionRecord["transport"]>;
  const run = session.run ?? intake.digest(transport.sessionId);
  const first: StartedRecord = { run, ending: session.skipped && { status: "skipped", reason: session.skipped } };
  // A resumption stands in for a first turn that never passed its gate, which is then shut.
  const started = resumption.turn
    ? await claims.settle(`started-${run}`, RECORD_TTL_MS, first)
    : session.run
      ? await claims.read<StartedRecord>(`started-${run}`)
      : first;
  if (!started) return intake.refuse({ reason: "unavailable", cause: "It continues a run that never started." });

  const found = await readStanding(claims, started);
  const known = found?.status === "suspended" ? undefined : found;
  if (known?.status === "skipped" || known?.status === "needs-interaction") {
    const { status, reason } = known;
    intake.services.observer.log("info", { event: "continuation.refused", ...intake.invocation.ids, status, reason });
    await claims.free();
    return { kind: "ended", ending: { status, reason, scheduledAt: transport.scheduledAt } };
  }
  const isStopped = !session.wasOff && (await resumption.isOff?.(transport));
  // Until this turn ends, a redelivery must ask whether it lives.
  if (found?.status === "suspended") await claims.clear(`ending-${run}`);
  // Release 0.1.0 kept no endings. A reminder follows a turn that finished, and any other continuation one that did not.
  const guess: Ending = { status: resumption.isReminder ? "completed" : "failed" };
  const unknown: Ending = session.run ? { status: "failed", reason: "abandoned" } : guess;
  return start(intake, {
    transport,
    run,
    turn: resumption.turn,
    ttlMs: RECORD_TTL_MS,
    time: session.time ?? transport.scheduledAt ?? new Date().toISOString(),
    allowsOverlap: Boolean(session.allowsOverlap),
    completions: new Completions(claims, intake.services.agentId, transport.routineId),
    skipped: isStopped ? "disabled" : undefined,
    standing: known ? { status: known.status, reason: known.reason } : unknown,
    // A stop or an overlap keeps the handler from running, but does not undo work that is done.
    endsAs: (end) =>
      known?.status === "completed" && (resumption.isReminder || ["disabled", "overlap"].includes(end.reason ?? ""))
        ? { status: "completed", error: end.error }
        : end,
  });
}
