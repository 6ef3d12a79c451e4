import { RoutineError } from "../base/errors.js";
import type { Outcome } from "../model/outcome.js";
import { problemsFirst } from "../status/health.js";
import { isManifest } from "../status/owner.js";
import { statusOf } from "../status/routine-status.js";
import { UNREADABLE } from "../status/run.js";
import type { Entry } from "../status/survey.js";
import type { OverviewCall } from "./calls.js";
import { Details } from "./details.js";
import { failureOf } from "./failure.js";
import { Histories } from "./histories.js";
import type { Line } from "./line.js";
import type { Detail, Followed, Overview, Row, Series } from "./protocol.js";
import { type Round, roundKeeper } from "./rounds.js";
import type { Source } from "./source.js";
import { Weeks } from "./week.js";

/** Answers the page's one question. What it remembers only saves calls: any instance gives a true answer. */
export function overviewer(line: Line, readSource: () => Promise<Source>): (call: OverviewCall) => Promise<Overview> {
  const roundSince = roundKeeper(line, readSource);
  const [histories, details, weeks] = [new Histories(line), new Details(line), new Weeks()];
  const byNumber = new Intl.Collator("en", { numeric: true }).compare;

  /** Reads the routine's runs again, and gives the outcome of the reader's own. */
  async function follow(round: Round, { slug, run }: Followed): Promise<[sessionId: string, Outcome][]> {
    const entry = round.inTilde.get(slug);
    if (!entry) return [];
    await histories.read(round, entry);
    if (!run) return [];
    const { liveRun, lastRun } = histories.of(slug)?.history ?? {};
    const outcome =
      [liveRun, lastRun].find((listed) => listed?.sessionId === run.sessionId) ??
      (await line
        .use((signal) => round.scheduler.readRun(entry.deployed, run, { signal, now: line.now() }))
        .catch((error): Outcome => {
          if (!(error instanceof RoutineError)) throw error;
          return { status: "unknown", reason: UNREADABLE, error: error.message };
        }));
    return [[run.sessionId, outcome]];
  }

  async function detailOf(round: Round, { slug, before, since }: OverviewCall): Promise<Detail | undefined> {
    if (slug === undefined) return undefined;
    const entry = round.inTilde.get(slug);
    if (!entry) return { slug, before, recent: [], page: { entries: [] } };
    if ((histories.of(slug)?.round ?? 0) < round.number) await histories.read(round, entry);
    return details.of(round, { entry, history: histories.of(slug)?.history, before, isFresh: since === undefined });
  }

  function rowOf(round: Round, entry: Entry, now: Date): Row {
    const deployed = round.inTilde.get(entry.slug);
    const known = deployed && histories.of(entry.slug);
    return {
      ...statusOf(entry, known?.history, now),
      reading: deployed ? histories.readingOf(round, deployed) : "current",
      readAt: known?.at.toISOString(),
      edition: entry.deployed?.edition,
    };
  }

  return async (call) => {
    const round = await roundSince(call.since);
    const followed = call.quick ? [] : await Promise.all(call.follow.map((each) => follow(round, each)));
    const detail = call.quick ? undefined : await detailOf(round, call);
    if (!call.quick) await histories.catchUp(round);

    const now = line.now();
    const rows = round.entries.map((entry) => rowOf(round, entry, now)).sort((a, b) => byNumber(a.slug, b.slug));
    const inUse = new Map<Series[], number>();
    for (const row of call.quick ? [] : rows) {
      if (!row.active) continue;
      const week = weeks.of(row.active, now);
      row.week = inUse.get(week) ?? inUse.size;
      inUse.set(week, row.week);
    }
    const { from, problem } = round.source;
    return {
      target: round.scheduler.target,
      environment: isManifest(from) ? from.environment : undefined,
      now: now.toISOString(),
      asOf: round.at.toISOString(),
      agentProblems: round.agentProblems,
      sourceProblem: problem && failureOf(problem),
      rows: problemsFirst(rows),
      weeks: call.quick ? undefined : [...inUse.keys()],
      followed: Object.fromEntries(followed.flat()),
      detail,
    };
  };
}
