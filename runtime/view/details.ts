// The pages of runs that readers have open. One costs a call a run, so it is read again only when it may have changed.
import { RoutineError } from "../base/errors.js";
import type { History } from "../status/history.js";
import { type Run, timeOf, UNREADABLE } from "../status/run.js";
import { type Gap, type RunsPage, readRuns } from "../status/runs.js";
import type { DeployedEntry } from "../status/survey.js";
import { failureOf } from "./failure.js";
import type { Line } from "./line.js";
import type { Detail, HistoryPage } from "./protocol.js";
import type { Round } from "./rounds.js";

const PAGE_RUNS = 20;
const PAGES_KEPT = 50;

interface Wanted {
  entry: DeployedEntry;
  /** As just read. */
  history: History | undefined;
  before: string | undefined;
  /** The reader asked for a refresh. */
  isFresh: boolean;
}

export class Details {
  readonly #line: Line;
  readonly #pages = new Map<string, { basis: string; page: Promise<RunsPage> }>();

  constructor(line: Line) {
    this.#line = line;
  }

  async of(round: Round, wanted: Wanted): Promise<Detail> {
    const { entry, before } = wanted;
    try {
      const newest = this.#page(round, { ...wanted, before: undefined });
      const [{ runs }, page] = await Promise.all([newest, before ? this.#page(round, wanted) : newest]);
      return { slug: entry.slug, before, recent: runs, page: inOrder(page) };
    } catch (error) {
      if (!(error instanceof RoutineError)) throw error;
      return { slug: entry.slug, before, recent: [], page: failureOf(error) };
    }
  }

  #page({ scheduler, number }: Round, { entry, history, before, isFresh }: Wanted): Promise<RunsPage> {
    const key = `${entry.slug} ${before}`;
    // Behind one live run there may be others, whose endings the history would not show.
    const basis = JSON.stringify({ ...history, goodUntil: history?.liveRun && number });
    const kept = this.#pages.get(key);
    if (kept?.basis === basis && !isFresh) return kept.page;
    const query = { limit: PAGE_RUNS, before, now: this.#line.now() };
    const page = this.#line.use((signal) => readRuns(scheduler, entry, { ...query, signal }));
    const forget = (): unknown => this.#pages.get(key)?.page === page && this.#pages.delete(key);
    page.then(({ runs }) => runs.some(({ reason }) => reason === UNREADABLE) && forget(), forget);
    this.#pages.delete(key);
    this.#pages.set(key, { basis, page });
    for (const old of [...this.#pages.keys()].slice(0, -PAGES_KEPT)) this.#pages.delete(old);
    return page;
  }
}

function inOrder({ runs, gaps, before }: RunsPage): HistoryPage {
  const place = (entry: Run | Gap): number => {
    if (!("why" in entry)) return timeOf(entry);
    return entry.why === "not-kept" ? 0 : entry.to ? Date.parse(entry.to) : Number.MAX_SAFE_INTEGER;
  };
  return { entries: [...runs, ...gaps].sort((a, b) => place(b) - place(a)), older: before };
}
