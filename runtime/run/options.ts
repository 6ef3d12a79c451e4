import type { Reason, TerminalStatus } from "../model/ending.js";
import type { RunStore } from "./stores/run-store.js";
import type { Transport } from "./transport.js";

export interface TurnContext {
  transport: Transport;
  /** The text of the turn's new messages. A routine's is the authored text, and a note that says when it is. */
  prompt: string;
  /** Aborts on time-out, cancellation, or a need for a person. */
  signal: AbortSignal;
}

export interface StartEvent {
  transport: Transport;
  /** Set when Tilde invoked the session again, so that this is not a new run. */
  continuation?: true;
}

export interface FinishEvent extends StartEvent {
  status: TerminalStatus;
  /** Why a run failed or was skipped. */
  reason?: Reason;
  durationMs: number;
  /** The numbers that the handler's answer gave as its usage. */
  usage?: Record<string, number>;
  /** What the handler or its stream threw. It may hold tool output, so it goes nowhere else. */
  error?: unknown;
}

/** Called for every turn, chat too. A hook that throws or hangs changes nothing. */
export interface Hooks {
  onStart?(event: StartEvent): unknown;
  onFinish?(event: FinishEvent): unknown;
}

/** Ids, statuses, counts and our own words only. */
export interface LogEntry {
  event: string;
  [field: string]: string | number | boolean | Record<string, number> | undefined;
}

/** `console` and pino both fit. */
export interface Logger {
  info(entry: LogEntry): unknown;
  error(entry: LogEntry): unknown;
}

/** What every wrapper takes. */
export interface RunOptions {
  /** Default: `factory`. */
  agentId?: string | undefined;
  store: RunStore;
  hooks?: Hooks | undefined;
  /** Default: one line of JSON for each entry. */
  logger?: Logger | undefined;
  /** `false` leaves out the note that tells the model when it is. */
  context?: boolean | undefined;
  /** Keeps a serverless function alive for work that outlasts its request. Default: Vercel's, where there is one. */
  waitUntil?: ((work: Promise<unknown>) => unknown) | undefined;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Throws at construction what would otherwise fail each tick. */
export function checkOptions(
  wrapper: string,
  { store, handler, timeoutMs }: { store: RunStore; handler: unknown; timeoutMs: number },
): void {
  const isStore = [store?.claim, store?.read, store?.release].every((method) => typeof method === "function");
  const fault =
    (typeof handler !== "function" && "handler must be a function.") ||
    (!isStore && "store is required: give it redisRunStore(client) or fileRunStore(folder).") ||
    (!(timeoutMs > 0 && timeoutMs <= LONGEST_TIMER_MS) && `timeoutMs must be from 1 to ${LONGEST_TIMER_MS}.`);
  if (fault) throw new TypeError(`${wrapper}: ${fault}`);
}
