// What deploy and status need from the service that owns the clock, in whole routines and runs.
// Each adapter in runtime/tilde/ implements it, and fixtures/contracts/scheduler.ts holds each to it.
import type { Outcome } from "../model/outcome.js";
import type { Stamp } from "../model/stamp.js";

export interface CallOptions {
  signal?: AbortSignal | undefined;
}

export interface ListOptions extends CallOptions {
  /** Other agents' routines are not needed, which can save a call for each of those agents. */
  ownAgentOnly?: boolean | undefined;
}

/** Whose routines a scheduler is opened for. A manifest will do. */
export interface Subject {
  agentId: string;
  installation: string;
  /** The source's, if it is at hand. An error of Tilde's that echoes one of these prompts is withheld. */
  routines: readonly { slug: string; prompt: string; enabled?: boolean }[];
}

/** Whose routines, and where. */
export interface Target {
  agentId: string;
  installation: string;
  /** On the REST API. */
  orgId?: string;
  teamId?: string;
  /** On the Connect API. */
  url?: string;
}

/** Each in our own words, with what to do. */
export interface AgentState {
  /** Why Tilde cannot invoke the agent, if it cannot. */
  cannotRun: string | undefined;
  /** Set if runs go to a developer's machine. */
  onLaptop: string | undefined;
}

/** A routine as a deploy wants it stored. */
export interface Desired {
  slug: string;
  /** As authored. */
  prompt: string;
  /** The cadence's cover: a plain UTC cron, canonical and with Unix meaning. */
  cron: string;
  /** Whether the stored prompt opens with the line of model/spare-guard.ts. */
  guarded: boolean;
  enabled: boolean;
  stamp: Stamp;
}

/** What storing a routine would come to. */
export interface Preview {
  /** Where the id is known before the routine is made. */
  id?: string;
  /** The prompt fits only compressed. */
  compressed?: true;
  /** Why it cannot be stored. */
  error?: string;
}

/** A part of the adapter's own that someone changed in Tilde, and that a save puts back. */
export type Alteration = "name" | "agent" | "triggers" | "marker";

/** A routine as Tilde has it, ours or not. */
export interface Deployed {
  /** Tilde's id, for a person to find it by. */
  id: string;
  /** The slug whose place it has on this agent: a save of that slug would replace it. */
  slug: string | undefined;
  /** Whether that place alone proves that a deploy made it, so that it is ours even with its stamp lost. */
  provenByPlace: boolean;
  name: string;
  /** The agent that it runs on, if that is another. */
  otherAgent: string | undefined;
  /** A copy has the stamp of its original. */
  stamp: Stamp | undefined;
  /** The slug that its marker names, where that is not its own. */
  copyOf: string | undefined;
  /** As authored, without what the adapter added. Never show, log or store it. */
  prompt: string;
  guarded: boolean;
  /** Canonical, with Unix meaning. Undefined if it has no cron that a routine could have. */
  cron: string | undefined;
  /** Whether that cron is switched on. */
  enabled: boolean;
  /** Whether anything could fire it, such as a trigger that someone added. */
  mayFire: boolean;
  altered: Alteration[];
  nextRunAt: Date | undefined;
  /** Its latest scheduled firing. */
  lastFiredAt: Date | undefined;
  changedAt: Date;
  /** Only in the reply to a create: it replaced what another had just made. See `readCreated`. */
  replacedAnother?: true;
  /** Differs once anything has been written to it. */
  edition: string;
  /** The adapter's own. */
  kept: unknown;
}

/** That a routine was fired, by its cron, a person or an event. `readRun` says how that went. */
export interface RunRecord {
  trigger: "schedule" | "manual" | "event";
  /** For a scheduled one, the time that Tilde gives the firing. `Cadence.firingOf` says which tick that is. */
  startedAt: Date;
  sessionId: string | undefined;
  invocationId: string | undefined;
  /** The adapter's own. */
  kept: unknown;
}

export interface RunQuery extends CallOptions {
  /** How many of the newest are needed. There may be more in the answer. */
  count: number;
  /** Only those that started before this. */
  before?: Date | undefined;
  now: Date;
}

export interface RunPage {
  /** Newest first, spare firings too, with no gap between them. */
  runs: RunRecord[];
  /** Whether Tilde keeps none that is older. */
  isAll: boolean;
}

export interface StartedRun {
  routineId: string;
  runId: string;
  sessionId: string;
}

/** One line of `doctor`. */
export interface Check {
  name: string;
  ok: boolean;
  /** It passes, but `detail` has advice that is worth taking. */
  advice?: true;
  /** What was found and, if it is wrong, how to mend it. */
  detail: string;
}

/**
 * One agent's routines in Tilde. Methods reject with a `SchedulerError`, which holds no prompt and no key.
 *
 * Reads and `runNow` retry by themselves. A write is tried once, since only a new read can tell what is then safe. It
 * rejects, and writes nothing, if the routine is no longer `previous`.
 */
export interface Scheduler {
  readonly target: Target;
  /** As it was when the scheduler was opened. */
  readonly agent: AgentState;
  /** The default time-out of this API's runs, where it is more than five minutes. */
  readonly longestRunMs?: number;
  /** How many writes are worth having under way at once, in a deploy that has `total` of them. */
  concurrency(total: number): number;
  /** The agent's routines and, where the API can list them, those of other agents that have a stamp. */
  list(options?: ListOptions): Promise<Deployed[]>;
  /** What has a slug's place now, or what has become of a routine that was listed. */
  get(which: string | Deployed, options?: CallOptions): Promise<Deployed | undefined>;
  /** What has these places now. Only where two creates at one moment can both succeed, the later replacing the earlier. */
  readCreated?(slugs: string[], options?: CallOptions): Promise<Deployed[]>;
  /** Makes no call. */
  preview(desired: Desired): Preview;
  /** Creates the routine, or replaces `previous`. One that is not enabled never fires. */
  save(desired: Desired, previous: Deployed | undefined, options?: CallOptions): Promise<Deployed>;
  /** Switches it off, and changes nothing else but the stamp. */
  stop(previous: Deployed, stamp: Stamp, options?: CallOptions): Promise<Deployed>;
  remove(previous: Deployed, options?: CallOptions): Promise<void>;
  listRuns(routine: Deployed, query: RunQuery): Promise<RunPage>;
  /** Where a run stands: one that was listed, or one that `runNow` started. */
  readRun(routine: Deployed, run: RunRecord | StartedRun, options: CallOptions & { now: Date }): Promise<Outcome>;
  /** Calls for one routine with the same key start one run. */
  runNow(routine: Deployed, key: string, options?: CallOptions): Promise<StartedRun>;
  /** What this API needs beyond a list of routines, for `doctor`. It does not reject. */
  checks(routines: Deployed[]): Promise<Check[]>;
}
