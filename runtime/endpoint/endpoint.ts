import { readBody } from "../base/bounded.js";
import { RoutineError } from "../base/errors.js";
import { UNAVAILABLE_CODE } from "../model/ending.js";
import { DEFAULT_AGENT_ID } from "../model/manifest.js";
import { agentVariable, checkCredential, resolveAccess } from "../tilde/access.js";
import { restClient } from "../tilde/rest/client.js";
import { parseDelivery, signatureCheck } from "../tilde/rest/webhook.js";
import { type Admitted, admit, CHAT, type Services } from "./admit.js";
import { Claims } from "./claims.js";
import { kindOf, Observer } from "./observer.js";
import type { EndpointOptions } from "./options.js";
import { Turn } from "./turn.js";

/** Inside the 300 seconds that OpenBot registers with Tilde. */
const DEFAULT_TIMEOUT_MS = 285_000;
const DEFAULT_MAX_BODY_BYTES = 16 * 1024 * 1024;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Wraps the agent's handler, so that each tick of a routine becomes at most one traceable turn. */
export function routineEndpoint(options: EndpointOptions): (request: Request) => Promise<Response> {
  const {
    agentId = DEFAULT_AGENT_ID,
    timeoutMs = DEFAULT_TIMEOUT_MS,
    maxBodyBytes = DEFAULT_MAX_BODY_BYTES,
    store,
    handler,
  } = options;
  const signingKey = requireSigningKey(options.signingKey, agentId);
  check(typeof handler === "function", "handler must be a function.");
  check(
    typeof store?.claim === "function",
    "store is required: give it redisRunStore(client) or fileRunStore(folder).",
  );
  check(timeoutMs > 0 && timeoutMs <= LONGEST_TIMER_MS, `timeoutMs must be from 1 to ${LONGEST_TIMER_MS}.`);
  check(maxBodyBytes > 0, "maxBodyBytes must be above 0.");
  const observer = new Observer(agentId, options.hooks, options.logger);
  const services: Services = {
    agentId,
    observer,
    scheduler: restClient(resolveAccess(options.tilde, agentId), { backoffMs: 100 }),
  };

  return async (request) => {
    const at = performance.now();
    const isSigned = signatureCheck(request.headers, signingKey);
    if (!isSigned) return refuse(401, "invalid-signature");
    const body = await readBody(request, maxBodyBytes);
    if (!body) return refuse(413, "body-too-large");
    if (!isSigned(body)) return refuse(401, "invalid-signature");

    const delivery = parseDelivery(body, request.headers);
    // What we cannot read is the handler's to answer, unless it could be a firing, which would then go unclaimed.
    if (!delivery && body.includes("openbot-routine:")) return refuse(400, "invalid-request");
    const claims = new Claims(store, agentId);
    const giveUp = async (cause: string): Promise<Response> => {
      const ids = { sessionId: delivery?.sessionId, messageId: delivery?.messages.at(-1)?.id };
      observer.log("error", { event: "routine.unavailable", ...ids, cause, claimsFreed: await claims.giveUp() });
      return refuse(503, UNAVAILABLE_CODE, { "retry-after": "5" });
    };
    let admitted: Admitted | "duplicate";
    try {
      admitted = delivery ? await admit(delivery, claims, services) : { transport: CHAT, prompt: "" };
    } catch (error) {
      return giveUp(error instanceof RoutineError ? error.message : `The run store failed (${kindOf(error)}).`);
    }
    if (admitted === "duplicate") {
      await claims.commit();
      return Response.json({ status: "duplicate" }, { status: 202 });
    }
    const turn = new Turn(admitted, { request, body, at, timeoutMs }, observer);
    if (!(await turn.begin())) return giveUp("The request ended before the handler could start.");
    // The handler does not wait for the store: a hang-up during that wait would leave a claim on a turn that never ran.
    const [, response] = await Promise.all([claims.commit(), turn.run(handler)]);
    return response;
  };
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

function check(condition: boolean, message: string): void {
  if (!condition) throw new TypeError(`routineEndpoint: ${message}`);
}

function refuse(status: number, error: string, headers?: Record<string, string>): Response {
  return Response.json({ error }, { status, ...(headers && { headers }) });
}
