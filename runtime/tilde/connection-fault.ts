import { systemCode } from "../base/errors.js";

const FAULTS: [RegExp, string][] = [
  [/^ECONNREFUSED$/, "the connection was refused"],
  [/^(?:ENOTFOUND|EAI_AGAIN)$/, "its host name was not found"],
  [/^(?:ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, "the connection was dropped"],
  [/TIMEOUT|TIMEDOUT/, "the connection timed out"],
  [/CERT|SSL|TLS|SIGNATURE/, "no trusted TLS connection could be made"],
];

/** Why a request failed, in words. A library may have wrapped its error. */
export function connectionFault(error: unknown): string {
  const code = String(systemCode(error));
  const cause = (error as Error | undefined)?.cause;
  return FAULTS.find(([codes]) => codes.test(code))?.[1] ?? (cause ? connectionFault(cause) : "the connection failed");
}
