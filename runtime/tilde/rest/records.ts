// The REST API's records, in our spelling, and the calls that read and write them.
import type { Stamp } from "../../model/stamp.js";

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** The prompts that an error could echo. Without them, the scheduler's own error text is never shown. */
  prompts?: readonly string[];
}

export interface RemoteAgent {
  id: string;
  orgId: string;
  teamId: string;
  enabled: boolean;
  endpointUrl: string | undefined;
  /** Whether `openbot dev` has pointed the agent at a development tunnel. */
  tunnelled: boolean;
  concurrencyPolicy: string | undefined;
}

export interface RemoteTrigger {
  id: string;
  enabled: boolean;
  isEvent: boolean;
  /** Canonical, with Unix meaning. Undefined for an event trigger, or a schedule that no routine could author. */
  cron: string | undefined;
  nextRunAt: Date | undefined;
  lastSessionId: string | undefined;
}

export interface RemoteRoutine {
  id: string;
  orgId: string;
  teamId: string;
  agentId: string;
  name: string;
  /** Holds a prompt: never show, log or store it. */
  instruction: string;
  enabled: boolean;
  version: number;
  triggers: RemoteTrigger[];
  stamp: Stamp | undefined;
  lastSessionId: string | undefined;
  lastRunAt: Date | undefined;
  createdAt: Date | undefined;
  updatedAt: Date;
  /** What the adapter must send back unchanged. */
  kept: unknown;
}

export interface RoutineWrite {
  id: string;
  triggerId: string;
  agentId: string;
  name: string;
  instruction: string;
  cron: string;
  enabled: boolean;
  stamp: Stamp;
}

/** One firing of a routine, as the scheduler recorded it. */
export interface Execution {
  id: string;
  /** Undefined for a manual run. */
  triggerId: string | undefined;
  /** Set if an event fired it. */
  signalDeliveryId: string | undefined;
  startedAt: Date;
  completedAt: Date | undefined;
  /** Can hold tool output or a prompt: classify it, never show it. */
  errorText: string | undefined;
  sessionId: string | undefined;
}

/** The agent's work in a session. */
export interface Turn {
  id: string;
  /** A firing's message holds a marker. A reminder is the continuation that follows an answer with no message. */
  kind: "firing" | "continuation" | "reminder" | "chat";
  status: "pending" | "running" | "completed" | "failed" | "cancelled";
  createdAt: Date;
  /** Can hold tool output or a prompt: classify it, never show it. */
  errorText: string | undefined;
}

export interface ExecutionQuery extends CallOptions {
  /** How many of the newest are needed. */
  count: number;
  /** Only those that started before this. */
  before?: Date | undefined;
  /** Stop early once this session's is among them. */
  sessionId?: string;
}

/** Reads and `startRun` retry by themselves. Other writes are tried once, since only a new read can tell what is safe. */
export interface RestClient {
  /** Undefined if there is no such agent. */
  getAgent(agentId: string, options?: CallOptions): Promise<RemoteAgent | undefined>;
  /** Every routine of the team, whatever its agent, since one of ours may have been pointed at another. */
  listRoutines(options?: CallOptions): Promise<RemoteRoutine[]>;
  /** Undefined if there is no such routine. */
  getRoutine(id: string, options?: CallOptions): Promise<RemoteRoutine | undefined>;
  /** Creates the routine, or replaces `previous` at its version. */
  putRoutine(write: RoutineWrite, previous: RemoteRoutine | undefined, options?: CallOptions): Promise<RemoteRoutine>;
  /** Changes nothing but `enabled` and the stamp. */
  switchOff(previous: RemoteRoutine, stamp: Stamp, options?: CallOptions): Promise<RemoteRoutine>;
  deleteRoutine(id: string, options?: CallOptions): Promise<void>;
  /** Idempotent on `runId`. Resolves to the run's session id. */
  startRun(routineId: string, runId: string, options?: CallOptions): Promise<string>;
  /** Newest first. There may be more than were asked for. */
  listExecutions(routineId: string, query: ExecutionQuery): Promise<Execution[]>;
  /** The turns of one session, oldest first. May be empty just after a firing. */
  listTurns(sessionId: string, options?: CallOptions): Promise<Turn[]>;
  /** Rejects unless turns can be read at all, which an empty `listTurns` does not show. */
  checkTurnAccess(options?: CallOptions): Promise<void>;
}
