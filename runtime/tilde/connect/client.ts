// Calls to the methods that the protos describe. Whatever goes wrong becomes a `SchedulerError` that is safe to show.
import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { createConnectTransport } from "@connectrpc/connect-web";
import pLimit from "p-limit";
import { formatBytes } from "../../base/limits.js";
import { SchedulerError } from "../../scheduler/error.js";
import { type Timing, withRetries } from "../../scheduler/retry.js";
import type { CallOptions } from "../../scheduler/scheduler.js";
import { connectionFault } from "../connection-fault.js";
import type { ConnectAccess } from "./access.js";
import { badReply, failureOf, type Purpose } from "./failure.js";
import { post, type Reply } from "./post.js";

const READS_AT_ONCE = 128;
const REPLY_BYTES = 16 * 1024 * 1024;
/** A `Date` header has whole seconds, and takes time to arrive. */
const CLOCK_TOLERANCE_MS = 2000;

export interface Call<Reply> extends Purpose, CallOptions {
  /** For the chat service, which each agent has at a path of its own. */
  ingress?: { agentId: string; token: string };
  maxBytes?: number;
  /** Protobuf reads any JSON object as an empty message, so this says whether the reply has what we need. */
  isWhole?(reply: Reply): boolean;
}

export type Send = <Input extends DescMessage, Output extends DescMessage>(
  method: DescMethodUnary<Input, Output>,
  input: MessageInitShape<Input>,
  call: Call<MessageShape<Output>>,
) => Promise<MessageShape<Output>>;

export interface Client {
  readonly access: ConnectAccess;
  readonly timing: Timing;
  /** Makes one request, at once: a write that queued would act on an old list. */
  send: Send;
  /** Tries again after a transient failure. */
  read: Send;
  /** The time by Tilde's clock, as its last reply gave it. */
  now(): Date;
}

export function connectClient(access: ConnectAccess, timing: Timing = {}): Client {
  const { timeoutMs = 15_000 } = timing;
  const limit = pLimit(READS_AT_ONCE);
  let clockAheadMs = 0;

  const send: Send = async (method, input, call) => {
    const { action, signal, ingress, maxBytes = REPLY_BYTES } = call;
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener("abort", abort);
    let reply: Reply | "too-large" | undefined;
    const transport = createConnectTransport({
      baseUrl: ingress ? `${access.url}/agents/${ingress.agentId}` : access.url,
      async fetch(url, init) {
        reply = await post(`${url}`, { ...init, signal: controller.signal }, maxBytes);
        if (reply === "too-large") throw new RangeError(reply);
        const { status, headers, text } = reply;
        const ahead = Date.parse(headers.get("date") ?? "") - Date.now();
        if (!Number.isNaN(ahead)) clockAheadMs = Math.abs(ahead) > CLOCK_TOLERANCE_MS ? ahead : 0;
        return new Response(text, { status, headers });
      },
    });
    const bearer = ingress?.token ?? access.apiKey;
    try {
      const headers = bearer ? { authorization: `Bearer ${bearer}` } : undefined;
      const { message } = await transport.unary(method, undefined, undefined, headers, input);
      if (call.isWhole?.(message) !== false) return message;
    } catch (error) {
      signal?.throwIfAborted();
      if (typeof reply === "object") throw failureOf(access, call, reply, error);
      if (reply) throw badReply(access, action, `it is past the limit of ${formatBytes(maxBytes)}`, false);
      const cause = controller.signal.aborted ? `no answer in ${timeoutMs / 1000} s` : connectionFault(error);
      throw new SchedulerError(
        "unreachable",
        `Cannot reach Tilde at ${new URL(access.url).origin} to ${action} (${cause}).`,
        {
          hint: `Check the network and ${access.names.url}, then try again.`,
        },
      );
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
    throw badReply(access, action, "a field that we need is missing");
  };

  return {
    access,
    timing,
    send,
    read: (method, input, call) => withRetries(() => limit(() => send(method, input, call)), timing, call.signal),
    now: () => new Date(Date.now() + clockAheadMs),
  };
}
