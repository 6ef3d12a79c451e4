import { CALL, type Failure, VIEW_HEADER } from "../protocol.js";

const OFFLINE: Failure = {
  code: "offline",
  message: "The server behind this page does not answer.",
  hint: "Check that it is running, and that you are signed in.",
};

/** Calls the address that the page came from, with its query, which may hold a token. Rejects with a `Failure`. */
export async function call<Reply>(name: string, parameters: Record<string, string> = {}): Promise<Reply> {
  const url = new URL(location.origin + location.pathname + location.search);
  for (const [key, value] of Object.entries({ ...parameters, [CALL]: name })) url.searchParams.set(key, value);
  const response = await fetch(url, { method: name === "run" ? "POST" : "GET", headers: { [VIEW_HEADER]: "1" } }).catch(
    () => undefined,
  );
  const body = await response?.json().catch(() => undefined);
  if (response?.ok && body) return body;
  throw body?.error?.code ? body.error : OFFLINE;
}
