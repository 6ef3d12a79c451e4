import * as v from "valibot";
import { printable } from "../../base/text.js";
import { SchedulerError } from "../../scheduler/error.js";
import { retryAfterMsOf } from "../../scheduler/retry.js";
import type { Access } from "../access.js";
import { connectionFault } from "../connection-fault.js";
import { mayQuote, safeErrorText } from "../error-text.js";
import type { CallOptions } from "./records.js";
import { ErrorReply } from "./replies.js";

/** One operation of the generated client. */
export type Send = (init: {
  signal: AbortSignal;
  parseAs: "text";
}) => Promise<{ response: Response; data?: string; error?: unknown }>;

export interface Call<Reply> extends CallOptions {
  /** Completes "while asked to …". */
  action: string;
  send: Send;
  /** The error could quote a prompt that only Tilde has, which `prompts` cannot rule out. */
  readsPrompts?: true;
  schema: v.GenericSchema<unknown, Reply>;
}

/** Makes one request. Whatever goes wrong becomes a `SchedulerError` that is safe to show. */
export async function callOnce<Reply>(access: Access, timeoutMs: number, call: Call<Reply>): Promise<Reply> {
  const { action, signal } = call;
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener("abort", abort);
  let result: Awaited<ReturnType<Send>>;
  try {
    result = await call.send({ signal: controller.signal, parseAs: "text" });
  } catch (error) {
    signal?.throwIfAborted();
    const cause = controller.signal.aborted ? `no answer in ${timeoutMs / 1000} s` : connectionFault(error);
    const message = `Cannot reach Tilde at ${new URL(access.baseUrl).origin} to ${action} (${cause}).`;
    throw new SchedulerError("unreachable", message, {
      hint: `Check the network and ${access.names.baseUrl}, then try again.`,
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  if (!result.response.ok) throw refusal(access, call, result.response, result.error);
  let body: unknown;
  try {
    body = JSON.parse(result.data ?? "");
  } catch {
    throw badReply(action, "it is not JSON");
  }
  const parsed = v.safeParse(call.schema, body, { abortEarly: true });
  // Only the place is named: valibot's message quotes the value.
  if (!parsed.success)
    throw badReply(action, `${printable(v.getDotPath(parsed.issues[0]) ?? "the whole", 80)} is missing or wrong`);
  return parsed.output;
}

export function badReply(action: string, fault: string): SchedulerError {
  const hint = "Check that TILDE_BASE_URL is Tilde's REST API, and that no proxy answers in its place.";
  const message = `Asked to ${action}, Tilde gave a reply outside its contract: ${fault}.`;
  return new SchedulerError("reply", message, { hint, transient: true });
}

function refusal(
  { apiKey, names }: Access,
  { action, prompts, readsPrompts }: Call<unknown>,
  { status, headers }: Response,
  body: unknown,
): SchedulerError {
  const isTildes = v.is(ErrorReply, body);
  const text =
    isTildes && prompts && !(readsPrompts && mayQuote(body.message))
      ? safeErrorText(body.message, apiKey, prompts)
      : undefined;
  const withheld = isTildes
    ? " Its message is withheld, as it may quote a prompt or a key."
    : " The reply is not Tilde's JSON.";
  const message = `Asked to ${action}, Tilde answered HTTP ${status}${text ? `: ${text}` : `.${withheld}`}`;
  if (status < 400) {
    return new SchedulerError(
      "redirect",
      `Asked to ${action}, Tilde redirected (HTTP ${status}). The key never follows a redirect.`,
      { hint: `Set ${names.baseUrl} to the final address.` },
    );
  }
  if (status === 401 || status === 403) {
    const denied = `Tilde refused ${names.apiKey} (HTTP ${status}) when asked to ${action}.`;
    return new SchedulerError("denied", denied, {
      hint: `Check ${names.apiKey}, and that it belongs to ${names.orgId} and ${names.teamId}.`,
    });
  }
  // A proxy's own 404 page says nothing about whether a routine exists.
  if (status === 404)
    return new SchedulerError(isTildes ? "not-found" : "reply", message, {
      hint: `Check ${names.baseUrl} and ${names.teamId}.`,
    });
  if (status !== 408 && status !== 429 && status < 500) return new SchedulerError("refused", message);
  const retryAfterMs = retryAfterMsOf(headers);
  const wait = retryAfterMs >= 1000 ? ` (It asked for a wait of ${Math.round(retryAfterMs / 1000)} s.)` : "";
  return new SchedulerError("unavailable", message + wait, { hint: "Try again later.", retryAfterMs });
}
