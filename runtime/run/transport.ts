import { AsyncLocalStorage } from "node:async_hooks";

/** A person's message, or a job that another agent handed over. */
export interface ChatTransport {
  readonly kind: "tilde-chat";
}

/** A routine's run. No one is there to answer, and there is no channel. */
export interface RoutineTransport {
  readonly kind: "tilde-routine";
  readonly routineId: string;
  readonly slug: string;
  /** Tilde's id for the firing. */
  readonly invocationId: string;
  readonly trigger: "schedule" | "manual" | "event";
  /** The tick, in ISO 8601. Only a scheduled run has one. */
  readonly scheduledAt: string | undefined;
  /** The routine's zone, such as `UTC` or `Europe/Paris`. */
  readonly timezone: string;
  /** The time that the last completed run was for, in ISO 8601, if one is known. */
  readonly lastCompletedAt: string | undefined;
  /** From 1. It counts deliveries that failed before the handler started. */
  readonly attempt: number;
  readonly sessionId: string;
  readonly interactive: false;
}

export type Transport = ChatTransport | RoutineTransport;

export const CHAT: ChatTransport = Object.freeze({ kind: "tilde-chat" });

const OUTCOMES = ["completed", "failed", "skipped"] as const;
export type ReportedOutcome = (typeof OUTCOMES)[number];

/** What the handler and its tools can reach of the turn that they run in. */
export interface Scope {
  readonly transport: Transport;
  report(outcome: ReportedOutcome): void;
  needPerson(): void;
}

export const currentScope = new AsyncLocalStorage<Scope>();

/** What started the turn that this code runs in. Undefined outside a turn. */
export function currentTransport(): Transport | undefined {
  return currentScope.getStore()?.transport;
}

/** Says how a routine's run went, where the model's answer cannot. The last call counts. It does nothing in chat. */
export function reportOutcome(outcome: ReportedOutcome): void {
  if (!OUTCOMES.includes(outcome)) throw new TypeError('reportOutcome takes "completed", "failed" or "skipped".');
  currentScope.getStore()?.report(outcome);
}

/** Throw it from a tool that needs a person. In a routine's run, that ends the run as `needs-interaction`. */
export class InteractionRequiredError extends Error {
  override name = "InteractionRequiredError";

  constructor(message = "This needs a person, and a routine runs with no one there.", options?: ErrorOptions) {
    super(message, options);
    // The AI SDK catches a tool's error and lets the model go on, so the throw alone would never reach the wrapper.
    currentScope.getStore()?.needPerson();
  }
}
