// What each routine's runs last showed, and whose to read next. All reading happens within a request.
import pMap from "p-map";
import { MINUTE_MS } from "../base/time.js";
import { isFailure } from "../model/outcome.js";
import { type History, isOutdated, readHistory } from "../status/history.js";
import type { DeployedEntry } from "../status/survey.js";
import type { Line } from "./line.js";
import type { Row } from "./protocol.js";
import type { Round } from "./rounds.js";

interface Known {
  history: History;
  at: Date;
  round: number;
}

/** At most three rounds fall in any minute, so an idle one costs at most 60 calls. */
const ROUND_CALLS = 18;
/** What one routine's history usually costs. */
const READ_CALLS = { least: 2, most: 7 };
const LATELY_MS = 10 * MINUTE_MS;
/** A request stops reading after this long, so that the page can show what there is and ask again. */
const SLICE_MS = 800;
const CONCURRENCY = 24;

export class Histories {
  readonly #line: Line;
  readonly #known = new Map<string, Known>();
  readonly #underWay = new Map<string, Promise<void>>();
  #catchingUp: { round: Round; done: Promise<void> } | undefined;
  #sweptRound = 0;
  /** By how many calls the last sweep passed its budget. The next makes up for them. */
  #overspent = 0;

  constructor(line: Line) {
    this.#line = line;
  }

  of(slug: string): Known | undefined {
    return this.#known.get(slug);
  }

  readingOf(round: Round, entry: DeployedEntry): Row["reading"] {
    const known = this.#known.get(entry.slug);
    if (!known) return "due";
    if (known.round >= round.number) return "current";
    // Time alone does not make a known problem urgent, or a bad day would break the budget.
    const { history } = known;
    const goodUntil = isBad(history) && !history.liveRun ? Number.POSITIVE_INFINITY : history.goodUntil;
    if (isOutdated({ ...history, goodUntil }, entry, round.at)) return "due";
    return round.at.getTime() - known.at.getTime() > LATELY_MS ? "old" : "current";
  }

  /** Reads one routine's runs now, unless that is under way. */
  read(round: Round, entry: DeployedEntry): Promise<void> {
    const reading =
      this.#underWay.get(entry.slug) ?? this.#read(round, entry).finally(() => this.#underWay.delete(entry.slug));
    this.#underWay.set(entry.slug, reading);
    return reading;
  }

  /** Reads what is due for a short while and then, once in a round, sweeps the rest. */
  catchUp(round: Round): Promise<void> {
    if (this.#catchingUp?.round !== round) {
      const done = this.#catchUp(round).finally(() => {
        if (this.#catchingUp?.done === done) this.#catchingUp = undefined;
      });
      this.#catchingUp = { round, done };
    }
    return this.#catchingUp.done;
  }

  async #read({ scheduler, number }: Round, entry: DeployedEntry): Promise<void> {
    const [now, previous] = [this.#line.now(), this.#known.get(entry.slug)?.history];
    const history = await this.#line.use((signal) => readHistory(scheduler, entry, { now, signal, previous }));
    this.#known.set(entry.slug, { history, at: now, round: number });
    if (!previous?.unreadable || history.unreadable) return;
    // What kept one from being read has likely passed for the others too.
    for (const [slug, known] of this.#known)
      if (known.history.unreadable && known.round < number) this.#known.delete(slug);
  }

  async #catchUp(round: Round): Promise<void> {
    for (const slug of this.#known.keys()) if (!round.inTilde.has(slug)) this.#known.delete(slug);
    const due = [...round.inTilde.values()].filter((entry) => this.readingOf(round, entry) === "due");
    // The longest unread first, so that routines which are due again and again cannot keep another waiting.
    const readIn = ({ slug }: DeployedEntry): number => this.#known.get(slug)?.round ?? 0;
    const firedAt = ({ deployed }: DeployedEntry): number => deployed.lastFiredAt?.getTime() ?? 0;
    due.sort((a, b) => readIn(a) - readIn(b) || firedAt(b) - firedAt(a));
    const [end, spent] = [performance.now() + SLICE_MS, this.#line.calls - round.callsBefore];
    await pMap(due, (entry) => (performance.now() < end ? this.read(round, entry) : undefined), {
      concurrency: CONCURRENCY,
    });
    if (this.#sweptRound >= round.number) return;
    this.#sweptRound = round.number;
    // What was due is outside the budget, or a few frequent routines would leave nothing for the others.
    await this.#sweep(round, ROUND_CALLS - this.#overspent - spent);
  }

  /** Spends the rest of the round's calls on those read longest ago. Every other round, a known problem goes first. */
  async #sweep(round: Round, budget: number): Promise<void> {
    const rest = [...round.inTilde.values()]
      .flatMap((entry) => {
        const known = this.#known.get(entry.slug);
        return known && known.round < round.number ? { entry, ...known } : [];
      })
      .sort((a, b) => a.round - b.round);
    const bad = rest.find(({ history }) => isBad(history));
    const queue = [...new Set(bad && round.number % 2 === 0 ? [bad, ...rest] : rest)];
    const [lastCall, end] = [this.#line.calls + budget, performance.now() + 2 * SLICE_MS];
    const left = (): number => lastCall - this.#line.calls;
    // However long the list, each round gets a little further.
    do {
      const batch = queue.splice(0, Math.max(1, Math.floor(left() / READ_CALLS.most)));
      await Promise.all(batch.map(({ entry }) => this.read(round, entry)));
    } while (queue.length > 0 && left() >= READ_CALLS.least && performance.now() < end);
    this.#overspent = budget > 0 ? Math.max(0, -left()) : 0;
  }
}

function isBad({ unreadable, lastRun }: History): boolean {
  return unreadable !== undefined || (lastRun !== null && isFailure(lastRun));
}
