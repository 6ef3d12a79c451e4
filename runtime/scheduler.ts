// What deploy, status and the endpoint need from the service that owns the clock, in our own terms.
// runtime/tilde/ holds the one adapter. Its methods reject with a RoutineError that holds no prompt and no key.

export interface CallOptions {
  signal?: AbortSignal;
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
  timeoutMs: number | undefined;
}

/** What a deploy records on a remote routine: who owns it, and what was last applied. */
export interface Stamp {
  installation: string;
  slug: string;
  labels: Record<string, string>;
  digest: string;
  enabled: boolean;
}

export interface RemoteTrigger {
  id: string;
  enabled: boolean;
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
  createdAt: Date;
  updatedAt: Date;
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
  trigger: "schedule" | "manual";
  startedAt: Date;
  completedAt: Date | undefined;
  /** Can hold tool output or a prompt: classify it, never show it. */
  errorText: string | undefined;
  sessionId: string | undefined;
}

/** The agent's work in a session. */
export interface Turn {
  id: string;
  sessionId: string;
  status: "pending" | "running" | "completed" | "failed" | "cancelled";
  createdAt: Date;
  completedAt: Date | undefined;
  /** Can hold tool output or a prompt: classify it, never show it. */
  errorText: string | undefined;
}

export interface Scheduler {
  /** Undefined if there is no such agent. */
  getAgent(agentId: string, options?: CallOptions): Promise<RemoteAgent | undefined>;
  /** Every page, or a rejection. */
  listRoutines(agentId: string, options?: CallOptions): Promise<RemoteRoutine[]>;
  /** Undefined if there is no such routine. */
  getRoutine(id: string, options?: CallOptions): Promise<RemoteRoutine | undefined>;
  /** Creates the routine, or replaces `previous` at its version. */
  putRoutine(write: RoutineWrite, previous: RemoteRoutine | undefined, options?: CallOptions): Promise<RemoteRoutine>;
  deleteRoutine(id: string, options?: CallOptions): Promise<void>;
  /** Idempotent on `runId`, so it is safe to retry. */
  startRun(routineId: string, runId: string, options?: CallOptions): Promise<{ runId: string; sessionId: string }>;
  /** Page by page, fetched on demand, in an order that Tilde does not promise. */
  executions(routineId: string, options?: CallOptions): AsyncIterable<Execution[]>;
  /** The turns of one session, oldest first. May be empty just after a firing. */
  listTurns(sessionId: string, options?: CallOptions): Promise<Turn[]>;
}
