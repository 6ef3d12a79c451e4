// The ingress of Tilde's REST API: a signed request in, a UI message stream out.
import { readBody } from "../../base/bounded.js";
import { RoutineError } from "../../base/errors.js";
import { CLOCK_FAULT_CODE, UNAVAILABLE_CODE } from "../../model/ending.js";
import { splitMarker } from "../../model/marker.js";
import { patienceMs } from "../../run/arrival.js";
import { checkOptions } from "../../run/options.js";
import { REHEARSE } from "../../run/rehearsal.js";
import { Runs } from "../../run/runs.js";
import type { Turn } from "../../run/turn.js";
import { agentVariable, checkCredential } from "../../tilde/access.js";
import { RoutineReader } from "../../tilde/rest/routine-reader.js";
import { type Delivery, parseDelivery, readSignature, type SignedBody, withTexts } from "../../tilde/rest/webhook.js";
import { arrivalOf } from "./arrival.js";
import type { EndpointOptions } from "./options.js";
import { rehearser } from "./rehearse.js";
import { endingResponse, respond } from "./respond.js";

/** Inside the 300 seconds that OpenBot registers with Tilde. */
const DEFAULT_TIMEOUT_MS = 285_000;
const DEFAULT_MAX_BODY_BYTES = 16 * 1024 * 1024;

/** Wraps the agent's handler, so that each tick of a routine becomes at most one traceable turn. */
export function routineEndpoint(options: EndpointOptions): (request: Request) => Promise<Response> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, maxBodyBytes = DEFAULT_MAX_BODY_BYTES, handler } = options;
  const runs = new Runs(options);
  const signingKey = requireSigningKey(options.signingKey, runs.agentId);
  checkOptions("routineEndpoint", { ...options, timeoutMs });
  if (!(maxBodyBytes > 0)) throw new TypeError("routineEndpoint: maxBodyBytes must be above 0.");
  const reader = new RoutineReader(options.tilde, runs.agentId);

  function runTurn(
    turn: Turn,
    request: Request,
    signed: SignedBody,
    delivery: Delivery | undefined,
  ): Promise<Response> {
    const texts = (delivery?.messages ?? []).map(({ text }) => {
      const stored = turn.isRun ? splitMarker(text)?.prompt : undefined;
      return stored === undefined ? text : turn.promptFor(stored);
    });
    const isChanged = texts.some((text, index) => text !== delivery?.messages[index]?.text);
    const { transport, signal } = turn;
    const sent = isChanged ? withTexts(signed, texts, signingKey) : signed;
    const forwarded = new Request(request.url, { method: request.method, ...sent, signal });
    const cancel = (): void => turn.interrupt("cancelled");
    request.signal.addEventListener("abort", cancel);
    if (request.signal.aborted) cancel();
    // This holds both requests to the end, since one that is collected no longer passes on its signal.
    turn.ended.then(() => [request.signal.removeEventListener("abort", cancel), forwarded]);
    return respond(turn, () => handler(forwarded, { transport, prompt: texts.join("\n\n"), signal }));
  }

  async function endpoint(request: Request): Promise<Response> {
    const at = performance.now();
    const { headers, signal } = request;
    const signature = readSignature(headers, signingKey);
    if (!signature) return refuse(401, "invalid-signature");
    const body = await readBody(request, maxBodyBytes);
    if (!body) return refuse(413, "body-too-large");
    if (!signature.matches(body)) return refuse(401, "invalid-signature");
    if (signature.isStale) {
      const cause = "The signature is right, but its time is over five minutes off. Check this machine's clock.";
      runs.observer.log("error", { event: "routine.clock-fault", cause, aheadSeconds: signature.ageSeconds });
      return refuse(401, CLOCK_FAULT_CODE);
    }

    const delivery = parseDelivery(body, headers);
    // What we cannot read is the handler's to answer, unless it could be a firing, which would then go unclaimed.
    if (!delivery && body.includes("openbot-routine:")) return refuse(400, "invalid-request");
    const patience = { signal, until: at + patienceMs(timeoutMs) };
    const { arrival, ids } = arrivalOf(delivery, reader, patience);
    const admission = await runs.admit(arrival, { at, timeoutMs, ids, isCancelled: () => signal.aborted });
    switch (admission.kind) {
      case "turn":
        return runTurn(admission.turn, request, { headers, body }, delivery);
      case "ended":
        return endingResponse(admission.ending);
      case "duplicate":
        return Response.json({ status: "duplicate" }, { status: 202 });
      case "unavailable":
        return refuse(503, UNAVAILABLE_CODE, { "retry-after": "5" });
    }
  }

  return Object.assign(endpoint, { [REHEARSE]: rehearser({ ...options, signingKey, timeoutMs }) });
}

function requireSigningKey(key: string | undefined, agentId: string): string {
  const variable = agentVariable(agentId, "WEBHOOK_SIGNING_KEY");
  if (typeof key !== "string" || !key) {
    throw new RoutineError(
      "credentials-missing",
      `signingKey is empty, so no request could be verified. Is ${variable} set?`,
    );
  }
  checkCredential(key, `signingKey (${variable})`);
  return key;
}

function refuse(status: number, error: string, headers?: Record<string, string>): Response {
  return Response.json({ error }, { status, ...(headers && { headers }) });
}
