// Decides what a signed request is, and whether it may start a turn.

import { DAY_MS } from "../base/time.js";
import { graceMs, scheduledTick } from "../cadence/ticks.js";
import type { SkipReason } from "../model/ending.js";
import { promptOf, splitMarker } from "../model/marker.js";
import type { RestClient } from "../tilde/rest/records.js";
import type { Delivery } from "../tilde/rest/webhook.js";
import type { Claims } from "./claims.js";
import { type Confirmed, confirm } from "./confirm.js";
import { kindOf, type Observer } from "./observer.js";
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
  scheduler: RestClient;
  observer: Observer;
}

export const CHAT: Transport = Object.freeze({ kind: "tilde-chat" });
const UNCONFIRMED: Transport = Object.freeze({ kind: "tilde-chat", unconfirmed: true });
const HAD_ITS_RUN = "This session has had its run.";

/** Rejects only if the turn's claims cannot be settled. */
export async function admit(delivery: Delivery, claims: Claims, services: Services): Promise<Admitted | "duplicate"> {
  if (delivery.isContinuation) return admitContinuation(delivery, claims, services);
  const { messages, sessionId } = delivery;
  // Under queue_and_batch, a person's message can follow the routine's in one turn.
  const message = messages.findLast(({ text }) => splitMarker(text));
  const routineId = message && splitMarker(message.text)?.routineId;
  if (!message || !routineId) return { transport: CHAT, prompt: textOf(delivery) };

  const turn = await claims.turn(routineId, delivery.signedSessionId, message.id);
  if (!turn) return "duplicate";
  const ids = { routineId, sessionId, messageId: message.id, ...turn };
  const unconfirmed = async (cause: string): Promise<Admitted> => {
    // So that no later marker in this session passes for its firing.
    if (delivery.signedSessionId) await claims.session(delivery.signedSessionId, {});
    services.observer.log("error", { event: "routine.unconfirmed", ...UNCONFIRMED, ...ids, cause });
    return { transport: UNCONFIRMED, prompt: textOf(delivery), ids: { ...UNCONFIRMED, ...ids } };
  };
  if (sessionId === undefined) return unconfirmed("The request names no session.");
  const confirmed = await confirm(services.scheduler, { agentId: services.agentId, routineId, sessionId });
  if ("cause" in confirmed) return unconfirmed(confirmed.cause);

  const { routine, slug, execution, listError } = confirmed;
  const isInstruction = message.text.trimEnd() === routine.instruction.trimEnd();
  // By now the session's claim may have expired, so its absence shows nothing.
  const age = Date.now() - ((execution?.startedAt ?? routine.lastRunAt)?.getTime() ?? Date.now());
  if (!isInstruction && age > 7 * DAY_MS) return unconfirmed(HAD_ITS_RUN);
  if (listError) services.observer.log("error", { event: "routine.trigger-unknown", ...ids, cause: listError });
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
  if (await claims.session(sessionId, { transport, skipped }))
    return { ...asRun(transport, skipped, message.id), prompt: textOf(delivery, promptOf) };
  // A session has one firing. Another marker in it is that firing under a new message id, or a person's.
  return isInstruction ? "duplicate" : unconfirmed(HAD_ITS_RUN);
}

async function admitContinuation(delivery: Delivery, claims: Claims, { observer }: Services): Promise<Admitted> {
  const { sessionId, messages } = delivery;
  const asChat = (transport: Transport): Admitted => ({ transport, prompt: textOf(delivery), continuation: true });
  try {
    const record = sessionId === undefined ? undefined : await claims.readSession(sessionId);
    if (!record?.transport) return asChat(record ? UNCONFIRMED : CHAT);
    return {
      ...asRun(record.transport, record.skipped, messages.at(-1)?.id),
      prompt: textOf(delivery, promptOf),
      continuation: true,
    };
  } catch (error) {
    // Most continuations are a chat's, which must not depend on the store.
    observer.log("error", {
      event: "routine.unconfirmed",
      sessionId,
      cause: `The run store failed (${kindOf(error)}).`,
    });
    return asChat(UNCONFIRMED);
  }
}

/** All of the turn's new input, since a batch holds several messages. */
function textOf({ messages }: Delivery, read = (text: string): string => text): string {
  return messages.map(({ text }) => read(text)).join("\n\n");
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
