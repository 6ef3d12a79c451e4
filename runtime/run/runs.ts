import { within } from "../base/bounded.js";
import { DEFAULT_AGENT_ID } from "../model/manifest.js";
import type { Admission, Arrival, Invocation } from "./arrival.js";
import { admitContinuation } from "./continuation.js";
import { admitFiring } from "./firing.js";
import { Intake, type Services } from "./intake.js";
import { causeOf, Observer } from "./observer.js";
import type { RunOptions } from "./options.js";

/** How long a function is kept alive for a store that is down. */
const LINGER_MS = 20_000;

type WaitUntil = NonNullable<RunOptions["waitUntil"]>;

/** Where Vercel puts the current request's `waitUntil`, for libraries that do not depend on its own. */
function platformWaitUntil(): WaitUntil | undefined {
  const contexts = globalThis as Record<symbol, { get?(): { waitUntil?: WaitUntil } | undefined } | undefined>;
  return contexts[Symbol.for("@vercel/request-context")]?.get?.()?.waitUntil;
}

/** The rules of a run, for one agent. An ingress says what arrived, and does what the answer says. */
export class Runs {
  readonly agentId: string;
  readonly observer: Observer;
  readonly #options: RunOptions;

  constructor(options: RunOptions) {
    this.agentId = options.agentId ?? DEFAULT_AGENT_ID;
    this.observer = new Observer(this.agentId, options.hooks, options.logger);
    this.#options = options;
  }

  /** It does not reject. */
  admit(arrival: Arrival, invocation: Invocation): Promise<Admission> {
    const waitUntil = this.#options.waitUntil ?? platformWaitUntil();
    const keepAlive = (work: Promise<unknown>): void => {
      // Outside a request, a platform's may throw.
      (async () => waitUntil?.(work.catch(() => {})))().catch(() => {});
    };
    const services: Services = {
      agentId: this.agentId,
      store: this.#options.store,
      observer: this.observer,
      hasNote: this.#options.context !== false,
      outlast: (work) => waitUntil && keepAlive(within(LINGER_MS, work)),
    };
    const intake = new Intake(services, invocation);
    const admitted = route(intake, arrival).catch((error) => intake.giveUp(causeOf(error)));
    // After a hang-up, claims must still be freed and `onFinish` called.
    if (waitUntil) keepAlive(admitted.then((admission) => admission.kind === "turn" && admission.turn.over));
    return admitted;
  }
}

function route(intake: Intake, arrival: Arrival): Promise<Admission> {
  switch (arrival.kind) {
    case "chat":
      return intake.chat();
    case "firing":
      return admitFiring(intake, arrival);
    case "continuation":
      return admitContinuation(intake, arrival);
    case "refusal":
      return intake.refuse(arrival);
  }
}
