// What went wrong with a call, in words that are safe to show.
import { Code, ConnectError } from "@connectrpc/connect";
import { SchedulerError, type SchedulerErrorKind } from "../../scheduler/error.js";
import { retryAfterMsOf } from "../../scheduler/retry.js";
import { safeErrorText } from "../error-text.js";
import type { ConnectAccess } from "./access.js";
import type { Reply } from "./post.js";

export interface Purpose {
  /** Completes "Asked to …". */
  action: string;
  /** All that Tilde's error could echo. Without it, the error's text is withheld. */
  prompts?: readonly string[] | undefined;
}

const KINDS = new Map<Code, SchedulerErrorKind>([
  [Code.Unauthenticated, "denied"],
  [Code.PermissionDenied, "denied"],
  [Code.NotFound, "not-found"],
  [Code.AlreadyExists, "conflict"],
  [Code.Aborted, "conflict"],
  [Code.InvalidArgument, "refused"],
  [Code.FailedPrecondition, "refused"],
  [Code.OutOfRange, "refused"],
]);

export function badReply({ names }: ConnectAccess, action: string, fault: string, transient = true): SchedulerError {
  const hint = `Check that ${names.url} is Tilde's Connect API, and that no proxy answers in its place. If so, that API may have changed: update this package.`;
  return new SchedulerError("reply", `Asked to ${action}, Tilde gave a reply outside its contract: ${fault}.`, {
    hint,
    transient,
  });
}

/** `error` is what the Connect client threw for this reply. Its message may quote the reply, so it is never passed on. */
export function failureOf(
  access: ConnectAccess,
  { action, prompts }: Purpose,
  reply: Reply,
  error: unknown,
): SchedulerError {
  const { status, headers } = reply;
  const { names, apiKey } = access;
  if (status < 300) return badReply(access, action, "it is not the JSON that the protos describe");
  if (status < 400)
    return new SchedulerError(
      "redirect",
      `Asked to ${action}, Tilde redirected (HTTP ${status}). The key never follows a redirect.`,
      {
        hint: `Set ${names.url} to the final address.`,
      },
    );
  const { code, rawMessage } = ConnectError.from(error);
  const word = Code[code].replace(/\B[A-Z]/g, "_$&").toLowerCase();
  // Without its code in the body, the client guessed one from the status of what may be a proxy's page.
  const isTildes = reply.text.includes(`"${word}"`);
  const isBusy = status === 408 || status === 429 || status >= 500;
  if (status === 401 || status === 403) {
    const refused = apiKey ? `refused ${names.apiKey}` : "wants a key";
    return new SchedulerError("denied", `Tilde ${refused} (HTTP ${status}) when asked to ${action}.`, {
      hint: apiKey ? `Check ${names.apiKey}, and that it belongs to ${names.url}.` : `Set ${names.apiKey}.`,
    });
  }
  if (isTildes ? code === Code.Unimplemented : !isBusy)
    return badReply(access, action, `HTTP ${status}, as from a server that lacks this call`, false);
  const text = isTildes && prompts && safeErrorText(rawMessage, apiKey ?? "", prompts);
  const detail = text ? `: ${text}` : isTildes ? ". Its message is withheld, as it may quote a prompt or a key." : ".";
  const message = `Asked to ${action}, Tilde answered ${isTildes ? word : `HTTP ${status}`}${detail}`;
  const kind = isTildes ? KINDS.get(code) : undefined;
  if (kind) return new SchedulerError(kind, message);
  const retryAfterMs = retryAfterMsOf(headers);
  const wait = retryAfterMs >= 1000 ? ` (It asked for a wait of ${Math.round(retryAfterMs / 1000)} s.)` : "";
  return new SchedulerError("unavailable", message + wait, { hint: "Try again later.", retryAfterMs });
}

export function hasKind(error: unknown, ...kinds: SchedulerErrorKind[]): error is SchedulerError {
  return error instanceof SchedulerError && kinds.includes(error.kind);
}
