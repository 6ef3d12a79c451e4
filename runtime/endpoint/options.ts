import type { TerminalStatus } from "../model/ending.js";
import type { RunStore } from "../run/stores/run-store.js";
import type { TildeOptions } from "../tilde/access.js";
import type { Transport } from "./transport.js";

export interface TurnContext {
  transport: Transport;
  /** The text of the turn's new messages. A confirmed routine's has no marker. */
  prompt: string;
  /** Aborts on time-out, cancellation, or a need for a person. It is `request.signal` too. */
  signal: AbortSignal;
}

export interface StartEvent {
  transport: Transport;
  /** Set when Tilde invoked the session again, so that this is not a new run. */
  continuation?: true;
}

export interface FinishEvent extends StartEvent {
  status: TerminalStatus;
  durationMs: number;
  /** The numbers under `usage` in the stream's message metadata. */
  usage?: Record<string, number>;
  /** What the handler or its stream threw. It may hold tool output, so it goes nowhere else. */
  error?: unknown;
}

/** Called for every turn, chat too. A hook that throws or hangs changes nothing. */
export interface Hooks {
  onStart?(event: StartEvent): unknown;
  onFinish?(event: FinishEvent): unknown;
}

/** Ids, statuses and our own words only. */
export interface LogEntry {
  event: string;
  [field: string]: string | number | boolean | undefined;
}

/** `console` and pino both fit. */
export interface Logger {
  info(entry: LogEntry): unknown;
  error(entry: LogEntry): unknown;
}

export interface EndpointOptions {
  /** Default: `factory`. */
  agentId?: string | undefined;
  /** The agent's webhook signing key. An unset one is an error, never an open door. */
  signingKey: string | undefined;
  store: RunStore;
  /** Default: the environment, with `AGENT_<ID>_API_KEY` before `TILDE_API_KEY`. */
  tilde?: TildeOptions | undefined;
  /** Counted from the request's arrival. Default: 285 seconds. */
  timeoutMs?: number | undefined;
  /** Default: 16 MiB. */
  maxBodyBytes?: number | undefined;
  hooks?: Hooks | undefined;
  /** Default: one line of JSON for each entry. */
  logger?: Logger | undefined;
  /** The agent's one ordinary handler. It gets the request byte for byte. */
  handler(request: Request, context: TurnContext): Response | Promise<Response>;
}
