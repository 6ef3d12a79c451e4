// A round is one read of Tilde's list of routines. All open pages share it.
import type { Scheduler } from "../scheduler/scheduler.js";
import { listFor } from "../status/owner.js";
import { type DeployedEntry, type Survey, surveyOf } from "../status/survey.js";
import type { Line } from "./line.js";
import { REFRESH_MS } from "./protocol.js";
import type { Source } from "./source.js";

export interface Round extends Survey {
  /** Counts from 1. */
  number: number;
  at: Date;
  /** The line's count of calls when it began. */
  callsBefore: number;
  source: Source;
  scheduler: Scheduler;
  /** The entries that Tilde has, by slug. */
  inTilde: Map<string, DeployedEntry>;
}

/** Gives a round that began at `since` or later, and is not old. With no `since`, only one under way will do. */
export function roundKeeper(line: Line, readSource: () => Promise<Source>): (since?: number) => Promise<Round> {
  let latest: Round | undefined;
  let underWay: Promise<Round> | undefined;

  async function begin(): Promise<Round> {
    const [at, callsBefore] = [line.now(), line.calls];
    const source = await readSource();
    const { scheduler, manifest, listed } = await line.use((signal) =>
      listFor(source.from, { ...line.remote, signal }, true),
    );
    const survey = surveyOf(scheduler, manifest, listed);
    const inTilde = new Map(
      survey.entries.flatMap(({ deployed, ...entry }) => (deployed ? [[entry.slug, { ...entry, deployed }]] : [])),
    );
    latest = { ...survey, number: (latest?.number ?? 0) + 1, at, callsBefore, source, scheduler, inTilde };
    return latest;
  }

  return async (since = Number.POSITIVE_INFINITY) => {
    if (latest && !underWay && latest.at.getTime() >= Math.max(since, line.now().getTime() - REFRESH_MS)) return latest;
    underWay ??= begin().finally(() => {
      underWay = undefined;
    });
    return underWay;
  };
}
