// The seam between an ingress, which speaks one of Tilde's APIs, and the run, which holds the rules.
import { MINUTE_MS } from "../base/time.js";
import type { Cadence } from "../cadence/cadence.js";
import type { Ending, FailureReason } from "../model/ending.js";
import type { RoutineTransport } from "./transport.js";
import type { Turn } from "./turn.js";

/** What an ingress says has arrived. */
export type Arrival = { kind: "chat" } | FiringArrival | ContinuationArrival | Refusal;

/** A message with a routine's marker. */
export interface FiringArrival {
  kind: "firing";
  routineId: string;
  /** Names the run's conversation, and is the same on its continuations. */
  sessionKey: string;
  /** The same on each redelivery, and on nothing else. */
  turnKey: string[];
  /** The marked message. Only its digest is kept. */
  text: string;
  /** Another `turnKey` under a known `sessionKey` continues that run, and is not its firing sent again. */
  resumes?: boolean;
  /** Called only if the turn has not started. Rejects with a `RoutineError` if that cannot be told now. */
  identify(): Promise<Firing | Refusal>;
}

/** A session is invoked again. It continues a run if the store knows of one, and a chat if not. */
export interface ContinuationArrival {
  kind: "continuation";
  sessionKey: string;
  /** Then it is never chat. */
  hasMarker: boolean;
  /** It only asks the agent to send what it has already done. */
  isReminder: boolean;
  /** Whose the session's latest new input was, by Tilde's records. Undefined if that cannot be told at once. */
  lastInput(): Promise<"chat" | "firing" | undefined>;
  /** Whether the routine is off or gone. Rejects with a `RoutineError` if that cannot be told now. */
  isOff(transport: RoutineTransport): Promise<boolean>;
}

export interface Refusal {
  kind: "refusal";
  reason: FailureReason;
  /** For the log, in our own words. */
  cause: string;
}

/** Which run a marked message is. */
export interface Firing extends Pick<RoutineTransport, "slug" | "invocationId" | "sessionId" | "trigger"> {
  kind: "identified";
  cadence: Cadence;
  allowsOverlap: boolean;
  /** What the run is for: its tick if it is scheduled, or else when it was started. */
  time: Date;
  isSpare?: boolean;
  /** The tick that a late spare may really have been fired for. */
  catchesUp?: Date;
  /** The routine is switched off by now. */
  isOff?: boolean;
  /** Manual runs with the same key were asked for once, though Tilde may have started each. */
  requestKey?: string;
  /** Nothing ties this very message to `invocationId`, so it could be another's. */
  isPresumed?: boolean;
}

/** The call that brought an arrival. */
export interface Invocation {
  /** When it came, by `performance.now()`. */
  at: number;
  /** Counted from `at`. Undefined for no limit. */
  timeoutMs: number | undefined;
  /** Whether the caller has given up. Once there is a turn, the ingress must interrupt or suspend it. */
  isCancelled(): boolean;
  /** What traces it in the log. */
  ids: { routineId?: string | undefined; sessionId?: string | undefined; messageId?: string | undefined };
}

/** How long an ingress keeps trying to get an arrival admitted. */
export function patienceMs(timeoutMs: number): number {
  return Math.min(MINUTE_MS, timeoutMs / 4);
}

/** What the ingress must do about an arrival. Hooks and the log have been seen to. */
export type Admission =
  /** Call the handler at once, inside `turn.perform`. End the turn, and write back what `turn.ended` gives. */
  | { kind: "turn"; turn: Turn }
  /** Write this back. No handler runs. */
  | { kind: "ended"; ending: Ending }
  /** An earlier delivery has this run, which is live, suspended or completed. */
  | { kind: "duplicate" }
  /** Nothing started, and it may be delivered again. */
  | { kind: "unavailable" };
