import { AsyncLocalStorage } from "node:async_hooks";

/** A person's message. */
export interface ChatTransport {
  readonly kind: "tilde-chat";
  /** It ended in a routine's marker, but Tilde did not confirm a run. */
  readonly unconfirmed?: true;
}

/** A routine's run. No one is there to answer, and there is no channel. */
export interface RoutineTransport {
  readonly kind: "tilde-routine";
  readonly routineId: string;
  readonly slug: string;
  /** The execution's id in Tilde, or the session's while `trigger` is `"unknown"`. */
  readonly invocationId: string;
  readonly trigger: "schedule" | "manual" | "unknown";
  /** The tick, in ISO 8601. Only a scheduled run has one. */
  readonly scheduledAt: string | undefined;
  /** From 1. It counts deliveries that failed before the handler started. */
  readonly attempt: number;
  readonly sessionId: string;
  readonly interactive: false;
}

export type Transport = ChatTransport | RoutineTransport;

export const currentTurn = new AsyncLocalStorage<{ transport: Transport; onInteractionRequired(): void }>();

/** What started the turn that this code runs in. Undefined outside `routineEndpoint`. */
export function currentTransport(): Transport | undefined {
  return currentTurn.getStore()?.transport;
}

/** Throw it from a tool that needs a person. In a routine's run, that ends the run as `needs-interaction`. */
export class InteractionRequiredError extends Error {
  override name = "InteractionRequiredError";

  constructor(message = "This needs a person, and a routine runs with no one there.", options?: ErrorOptions) {
    super(message, options);
    // The AI SDK catches a tool's error and lets the model go on, so the throw alone would never reach the endpoint.
    currentTurn.getStore()?.onInteractionRequired();
  }
}
