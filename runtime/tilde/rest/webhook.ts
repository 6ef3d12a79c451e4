// The request that Tilde signs and posts to an agent.
import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import * as v from "valibot";

const TOLERANCE_S = 300;

/** A request that Tilde signed, in our terms. */
export interface Delivery {
  /**
   * A `message` is new input. A `continuation` invokes the session again, and a `reminder` does so only to have the
   * agent send its answer. A `job` is a subagent's, in a session of its own.
   */
  kind: "message" | "continuation" | "reminder" | "job";
  /** From the signed body. */
  signedSessionId: string | undefined;
  /** The signed one, or else the unsigned header's. */
  sessionId: string | undefined;
  /** The turn's new input from a person or a routine. */
  messages: { id: string; text: string }[];
}

export interface SignedBody {
  headers: Headers;
  body: Uint8Array<ArrayBuffer>;
}

export interface Signature {
  matches(body: Uint8Array): boolean;
  /** By our clock. It is negative for a time in the future. */
  ageSeconds: number;
  isStale: boolean;
}

export const ChatRequest = v.object({
  messages: v.array(
    v.object({
      id: v.string(),
      role: v.string(),
      context: v.nullish(v.object({ type: v.optional(v.unknown()) })),
      parts: v.array(v.object({ type: v.string(), text: v.optional(v.unknown()) })),
    }),
  ),
  chatId: v.nullish(v.string()),
  execution: v.optional(v.unknown()),
  session: v.nullish(v.object({ session_id: v.string() })),
});

type ChatRequest = v.InferOutput<typeof ChatRequest>;
type Part = ChatRequest["messages"][number]["parts"][number];

const Job = v.object({ kind: v.literal("agent_job") });

function macOf(signingKey: string, timestamp: string, body: Uint8Array): Buffer {
  return createHmac("sha256", signingKey).update(`${timestamp}.`).update(body).digest();
}

/** Undefined unless the headers hold a signature that is well formed. */
export function readSignature(headers: Headers, signingKey: string): Signature | undefined {
  const timestamp = headers.get("x-tilde-timestamp") ?? "";
  const mac = /^hmac-sha256=([0-9a-f]{64})$/.exec(headers.get("x-tilde-signature") ?? "")?.[1];
  if (!mac || !/^\d{1,12}$/.test(timestamp)) return undefined;
  const age = Date.now() / 1000 - Number(timestamp);
  return {
    matches: (body) => timingSafeEqual(macOf(signingKey, timestamp, body), Buffer.from(mac, "hex")),
    ageSeconds: Math.round(age),
    isStale: Math.abs(age) > TOLERANCE_S,
  };
}

/** Undefined if the body is not a chat request. */
export function parseDelivery(body: Uint8Array, headers: Headers): Delivery | undefined {
  let request: ChatRequest;
  try {
    request = v.parse(ChatRequest, JSON.parse(new TextDecoder().decode(body)), { abortEarly: true });
  } catch {
    return undefined;
  }
  const signedSessionId = request.session?.session_id || request.chatId || undefined;
  return {
    signedSessionId,
    sessionId: signedSessionId ?? (headers.get("x-tilde-session-id") || undefined),
    ...inputOf(request),
  };
}

export function inputOf({ messages, execution }: ChatRequest): Pick<Delivery, "messages" | "kind"> {
  const isReminder = messages.some(({ context }) => context?.type === "missing_send_retry");
  return {
    kind: v.is(Job, execution) ? "job" : isReminder ? "reminder" : execution ? "continuation" : "message",
    messages: messages.filter(({ role }) => role === "user").map(({ id, parts }) => ({ id, text: textOf(parts) })),
  };
}

function isText({ type, text }: Part): boolean {
  return type === "text" && typeof text === "string";
}

function textOf(parts: Part[]): string {
  return parts
    .filter(isText)
    .map(({ text }) => text)
    .join("\n");
}

/** The request with these as the texts of a `Delivery`'s messages, and all else as it was. */
export function withTexts({ headers, body }: SignedBody, texts: string[], signingKey: string): SignedBody {
  const request: ChatRequest = JSON.parse(new TextDecoder().decode(body));
  for (const [index, message] of request.messages.filter(({ role }) => role === "user").entries()) {
    const [text, first] = [texts[index], message.parts.find(isText)];
    if (text !== textOf(message.parts))
      message.parts = message.parts.flatMap((part) => (part === first ? { ...part, text } : isText(part) ? [] : part));
  }
  return sign(request, new Headers(headers), signingKey);
}

/** The request that opens a session with one message. */
export function signedMessage(text: string, sessionId: string, signingKey: string): SignedBody {
  const message = { id: randomUUID(), role: "user", parts: [{ type: "text", text }] };
  const headers = new Headers({
    "content-type": "application/json",
    "x-tilde-webhook-id": randomUUID(),
    "x-tilde-session-id": sessionId,
    "x-tilde-org-id": "test",
    "x-tilde-team-id": "test",
  });
  return sign({ messages: [message], session: { session_id: sessionId } }, headers, signingKey);
}

/** With the present time, since confirmation may have used up some of the original's five minutes. */
function sign(request: ChatRequest, headers: Headers, signingKey: string): SignedBody {
  const body = Buffer.from(JSON.stringify(request));
  const timestamp = `${Math.floor(Date.now() / 1000)}`;
  headers.set("x-tilde-timestamp", timestamp);
  headers.set("x-tilde-signature", `hmac-sha256=${macOf(signingKey, timestamp, body).toString("hex")}`);
  if (headers.has("content-length")) headers.set("content-length", `${body.length}`);
  return { headers, body };
}
