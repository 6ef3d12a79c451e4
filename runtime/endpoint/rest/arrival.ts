import { splitMarker } from "../../model/marker.js";
import type { Arrival, Invocation } from "../../run/arrival.js";
import { confirm } from "../../tilde/rest/confirm.js";
import { isOff, lastInput } from "../../tilde/rest/continued.js";
import type { Patience } from "../../tilde/rest/inquiry.js";
import type { RoutineReader } from "../../tilde/rest/routine-reader.js";
import type { Delivery } from "../../tilde/rest/webhook.js";

/** Says what a signed request is. */
export function arrivalOf(
  delivery: Delivery | undefined,
  reader: RoutineReader,
  patience: Patience,
): { arrival: Arrival; ids: Invocation["ids"] } {
  if (!delivery || delivery.kind === "job") return { arrival: { kind: "chat" }, ids: {} };
  const { kind, messages, sessionId, signedSessionId } = delivery;
  // Under queue_and_batch, a person's message can follow the routine's in one turn.
  const message = messages.find(({ text }) => splitMarker(text));
  const routineId = message && splitMarker(message.text)?.routineId;
  const ids = { routineId, sessionId, messageId: (message ?? messages.at(-1))?.id };
  const said = (arrival: Arrival): ReturnType<typeof arrivalOf> => ({ arrival, ids });

  if (sessionId !== undefined && kind !== "message") {
    return said({
      kind: "continuation",
      sessionKey: sessionId,
      hasMarker: message !== undefined,
      isReminder: kind === "reminder",
      lastInput: () => lastInput(reader, sessionId, patience),
      isOff: (transport) => isOff(reader, transport, patience),
    });
  }
  if (!message || !routineId) return said({ kind: "chat" });
  if (sessionId === undefined)
    return said({ kind: "refusal", reason: "not-a-run", cause: "The request names no session." });
  const { id, text } = message;
  return said({
    kind: "firing",
    routineId,
    sessionKey: sessionId,
    // Signed values only, so that a replay with other headers is the same turn.
    turnKey: [signedSessionId ?? "", id],
    text,
    async identify() {
      const answer = await confirm(reader, { routineId, sessionId, text }, patience);
      return "cause" in answer ? { kind: "refusal", ...answer } : { kind: "identified", sessionId, ...answer };
    },
  });
}
