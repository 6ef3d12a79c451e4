// The request that Tilde signs and posts to an agent.
import { createHmac, timingSafeEqual } from "node:crypto";
import * as v from "valibot";

const TOLERANCE_S = 300;

/** A request that Tilde signed, in our terms. */
export interface Delivery {
  /** From the signed body. */
  signedSessionId: string | undefined;
  /** The signed one, or else the unsigned header's. */
  sessionId: string | undefined;
  /** The turn's new input from a person or a routine. */
  messages: { id: string; text: string }[];
  /** Tilde is invoking the session again, with no new firing. */
  isContinuation: boolean;
}

export const ChatRequest = v.object({
  messages: v.array(
    v.object({
      id: v.string(),
      role: v.string(),
      context: v.nullish(v.object({ type: v.unknown() })),
      parts: v.array(v.object({ type: v.string(), text: v.optional(v.unknown()) })),
    }),
  ),
  chatId: v.nullish(v.string()),
  execution: v.optional(v.unknown()),
  session: v.nullish(v.object({ session_id: v.string() })),
});

/** A check of the body, if the headers hold a signature that is well formed and recent. */
export function signatureCheck(headers: Headers, signingKey: string): ((body: Uint8Array) => boolean) | undefined {
  const timestamp = headers.get("x-tilde-timestamp") ?? "";
  const signature = /^hmac-sha256=([0-9a-f]{64})$/.exec(headers.get("x-tilde-signature") ?? "")?.[1];
  if (!signature || !/^\d{1,12}$/.test(timestamp) || Math.abs(Date.now() / 1000 - Number(timestamp)) > TOLERANCE_S)
    return undefined;
  return (body) =>
    timingSafeEqual(
      createHmac("sha256", signingKey).update(`${timestamp}.`).update(body).digest(),
      Buffer.from(signature, "hex"),
    );
}

/** Undefined if the body is not a chat request. */
export function parseDelivery(body: Uint8Array, headers: Headers): Delivery | undefined {
  let request: v.InferOutput<typeof ChatRequest>;
  try {
    request = v.parse(ChatRequest, JSON.parse(new TextDecoder().decode(body)), { abortEarly: true });
  } catch {
    return undefined;
  }
  const signedSessionId = request.session?.session_id || request.chatId || undefined;
  return {
    signedSessionId,
    sessionId: signedSessionId ?? headers.get("x-tilde-session-id") ?? undefined,
    ...inputOf(request),
  };
}

export function inputOf(request: v.InferOutput<typeof ChatRequest>): Pick<Delivery, "messages" | "isContinuation"> {
  const textOf = (parts: { type: string; text?: unknown }[]): string =>
    parts.flatMap(({ type, text }) => (type === "text" && typeof text === "string" ? text : [])).join("\n");
  return {
    messages: request.messages
      .filter(({ role }) => role === "user")
      .map(({ id, parts }) => ({ id, text: textOf(parts) })),
    isContinuation:
      Boolean(request.execution) || request.messages.some(({ context }) => context?.type === "missing_send_retry"),
  };
}
