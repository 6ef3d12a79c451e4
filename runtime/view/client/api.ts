import { CALL, type Failure, REPLY, VIEW_HEADER } from "../protocol.js";
import { urlOf } from "./address.js";
import { COMMAND } from "./words.js";

const IS_COMMAND = location.hostname === "127.0.0.1" && new URLSearchParams(location.search).has("token");
const NEW_ADDRESS = `Open the new address that "${COMMAND} ui" prints each time that it starts.`;

const OFFLINE: Failure = {
  code: "offline",
  message: "The server behind this page cannot be reached.",
  hint: IS_COMMAND ? NEW_ADDRESS : "Check your connection, and that the server is running.",
};
const NO_REPLY: Failure = { code: "no-reply", message: "The server behind this page did not reply in time." };
const SHUT_OUT: Failure = IS_COMMAND
  ? { code: "new-address", message: "This address has expired.", hint: NEW_ADDRESS }
  : { code: "forbidden", message: "You are no longer signed in.", hint: "Sign in again." };

export type Reply<Value> = { value: Value; failure?: undefined } | { failure: Failure };

/** Calls the address that the page came from. It always settles, and within `timeoutMs`. */
export async function call<Value>(
  name: "overview" | "run",
  parameters: Record<string, string | undefined>,
  timeoutMs: number,
  controller = new AbortController(),
): Promise<Reply<Value>> {
  const url = urlOf({ filter: "" });
  for (const [key, value] of Object.entries({ ...parameters, [CALL]: name }))
    if (value !== undefined) url.searchParams.set(key, value);
  const timer = setTimeout(() => controller.abort(), timeoutMs);
  try {
    const response = await fetch(url, {
      method: name === "run" ? "POST" : "GET",
      headers: { [VIEW_HEADER]: "1" },
      // A redirect to another site could not be told from a lost connection if it were followed.
      redirect: "manual",
      signal: controller.signal,
    });
    const isJson = response.headers.get("content-type")?.includes("json");
    const body = isJson ? await response.json() : undefined;
    if (!body?.[REPLY]) return { failure: failureOf(response) };
    return response.ok ? { value: body } : { failure: body.error };
  } catch {
    return { failure: controller.signal.aborted ? NO_REPLY : OFFLINE };
  } finally {
    clearTimeout(timer);
  }
}

/** For a reply that the view did not write: one from `authorize`, a sign-in page or a gateway. */
function failureOf({ type, status, ok }: Response): Failure {
  if (type === "opaqueredirect" || status === 401 || status === 403) return { ...SHUT_OUT, notStarted: true };
  if (ok) return SHUT_OUT;
  return {
    code: "gateway",
    message: `The server behind this page answered with HTTP ${status}.`,
    hint: "Check that it is running, and that you are signed in.",
  };
}
