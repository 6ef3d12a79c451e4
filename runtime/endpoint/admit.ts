// Decides what a signed request is, and whether it may start a turn.
import { graceMs, scheduledTick } from "../cron/ticks.js";
import { splitMarker } from "../model/marker.js";
import type { SkipReason } from "../model/run.js";
import type { Scheduler } from "../scheduler.js";
import type { Delivery } from "../tilde/webhook.js";
import type { Claims } from "./claims.js";
import { type Confirmed, confirm } from "./confirm.js";
import type { Observer } from "./observer.js";
import type { RoutineTransport, Transport } from "./transport.js";

export interface Admitted {
  transport: Transport;
  prompt: string;
  continuation?: true;
  skipped?: SkipReason | undefined;
  /** What traces the turn in the log. Ordinary chat has none. */
  ids?: object;
}

export interface Services {
  agentId: string;
  scheduler: Scheduler;
  observer: Observer;
}

export const CHAT: Transport = Object.freeze({ kind: "tilde-chat" });
const UNCONFIRMED: Transport = Object.freeze({ kind: "tilde-chat", unconfirmed: true });

/** Rejects only if the store fails. */
export async function admit(delivery: Delivery, claims: Claims, services: Services): Promise<Admitted | "duplicate"> {
  const { messages, sessionId } = delivery;
  const last = messages.at(-1);
  if (delivery.isContinuation) {
    const record = sessionId === undefined ? undefined : await claims.readSession(sessionId);
    const text = last?.text ?? "";
    if (!record) return { transport: CHAT, prompt: text, continuation: true };
    return {
      ...asRun(record.transport, record.skipped, last?.id),
      prompt: splitMarker(text)?.prompt ?? text,
      continuation: true,
    };
  }
  // Under queue_and_batch, a person's message can follow the routine's in one turn.
  const message = messages.findLast(({ text }) => splitMarker(text));
  const marker = message && splitMarker(message.text);
  if (!message || !marker) return { transport: CHAT, prompt: last?.text ?? "" };

  const { routineId, prompt } = marker;
  const turn = await claims.turn(routineId, delivery.signedSessionId, message.id);
  if (!turn) return "duplicate";
  const unconfirmed = (cause: string): Admitted => {
    const ids = { ...UNCONFIRMED, routineId, sessionId, messageId: message.id, ...turn };
    services.observer.log("error", { event: "routine.unconfirmed", ...ids, cause });
    return { transport: UNCONFIRMED, prompt: message.text, ids };
  };
  if (sessionId === undefined) return unconfirmed("The request names no session.");
  const confirmed = await confirm(services.scheduler, { agentId: services.agentId, routineId, sessionId });
  if ("cause" in confirmed) return unconfirmed(confirmed.cause);

  const { routine, slug, execution } = confirmed;
  const { scheduledAt, skipped } = await checkTick(confirmed, claims);
  const transport: RoutineTransport = {
    kind: "tilde-routine",
    routineId,
    slug,
    invocationId: execution?.id ?? sessionId,
    trigger: !execution ? "unknown" : execution.triggerId ? "schedule" : "manual",
    scheduledAt,
    attempt: turn.attempt,
    sessionId,
    interactive: false,
  };
  if (await claims.session({ transport, skipped })) return { ...asRun(transport, skipped, message.id), prompt };
  // A session has one firing. Another marker in it is that firing under a new message id, or a person's.
  return message.text.trimEnd() === routine.instruction.trimEnd()
    ? "duplicate"
    : unconfirmed("This session has had its run.");
}

function asRun(
  transport: RoutineTransport,
  skipped: SkipReason | undefined,
  messageId: string | undefined,
): Omit<Admitted, "prompt"> {
  const { interactive: _, ...ids } = transport;
  return { transport: Object.freeze(transport), skipped, ids: { ...ids, messageId, ...(skipped && { skipped }) } };
}

/** The misfire rules, which bind scheduled runs only. */
async function checkTick(
  { routine, execution }: Confirmed,
  claims: Claims,
): Promise<{ scheduledAt?: string | undefined; skipped?: SkipReason }> {
  if (!execution?.triggerId) return {};
  const trigger = routine.triggers.find(({ id }) => id === execution.triggerId) ?? routine.triggers[0];
  const cron = trigger?.cron;
  const tick = cron === undefined ? undefined : scheduledTick(cron, execution.startedAt);
  const scheduledAt = tick?.toISOString();
  if (!routine.enabled || !trigger?.enabled) return { scheduledAt, skipped: "disabled" };
  if (!cron || !tick || !scheduledAt) return {};
  const grace = graceMs(cron, tick);
  if (Date.now() - tick.getTime() > grace) return { scheduledAt, skipped: "late" };
  return (await claims.tick(routine.id, scheduledAt, grace))
    ? { scheduledAt }
    : { scheduledAt, skipped: "duplicate-tick" };
}
