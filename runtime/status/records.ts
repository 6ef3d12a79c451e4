import { SchedulerError } from "../scheduler/error.js";
import type { CallOptions, RunQuery, RunRecord, Scheduler } from "../scheduler/scheduler.js";
import { type Run, runOf, UNREADABLE } from "./run.js";
import type { DeployedEntry } from "./survey.js";
import { firingOf } from "./ticks.js";

export interface Reading extends CallOptions {
  now: Date;
}

const GROWTH = 8;

/** One routine's records in Tilde, newest first. Each is listed and read only when it is needed. */
export class Records {
  readonly entry: DeployedEntry;
  readonly now: Date;
  readonly listed: RunRecord[] = [];
  /** Whether `listed` holds the oldest that Tilde keeps. */
  isAll = false;
  readonly #scheduler: Scheduler;
  readonly #query: RunQuery;
  readonly #runs = new Map<RunRecord, Promise<Run>>();

  constructor(scheduler: Scheduler, entry: DeployedEntry, query: RunQuery) {
    this.entry = entry;
    this.now = query.now;
    this.#scheduler = scheduler;
    this.#query = query;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<RunRecord> {
    for (let index = 0; index < this.listed.length || (await this.listMore()); index++)
      yield this.listed[index] as RunRecord;
  }

  /** Asks for a longer list, and not for what is older than the last: several runs can share one start. */
  async listMore(): Promise<boolean> {
    if (this.isAll) return false;
    const had = this.listed.length;
    const count = Math.max(this.#query.count, had * GROWTH);
    const { runs, isAll } = await this.#scheduler.listRuns(this.entry.deployed, { ...this.#query, count });
    const keyOf = ({ invocationId, sessionId }: RunRecord): string | undefined => invocationId ?? sessionId;
    const seen = new Set(this.listed.map(keyOf));
    const oldest = this.listed.at(-1)?.startedAt;
    for (const run of runs) if (!seen.has(keyOf(run)) && !(oldest && run.startedAt > oldest)) this.listed.push(run);
    this.isAll = isAll || this.listed.length === had;
    return this.listed.length > had;
  }

  /** The same routine's records from before a time. */
  before(time: Date, count: number): Records {
    return new Records(this.#scheduler, this.entry, { ...this.#query, before: time, count });
  }

  /** One that Tilde will not give is `unknown`, with the cause, so that it hides no other. */
  read(record: RunRecord): Promise<Run> {
    const { now, signal } = this.#query;
    const run =
      this.#runs.get(record) ??
      this.#scheduler
        .readRun(this.entry.deployed, record, { now, signal })
        .catch((error) => ({ status: "unknown" as const, reason: UNREADABLE, error: causeOf(error) }))
        .then((outcome) => runOf(record, firingOf(this.entry, record), outcome));
    this.#runs.set(record, run);
    return run;
  }
}

/** Why a call to Tilde failed, and what to do. Any other error is thrown on. */
export function causeOf(error: unknown): string {
  if (!(error instanceof SchedulerError)) throw error;
  return error.hint ? `${error.message} ${error.hint}` : error.message;
}
