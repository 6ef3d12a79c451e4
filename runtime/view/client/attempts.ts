// What the page remembers of each press of Run now. It is in the browser's storage, to outlast a reload or a sign-in.
import { MINUTE_MS } from "../../base/time.js";
import { UNREADABLE } from "../../status/run.js";
import { type Followed, MOST_FOLLOWED, type Overview } from "../protocol.js";
import { type Attempt, state, update } from "./state.js";

/** After this, a press is a new wish, and the routine's own history tells of the last one. */
const REMEMBER_MS = 15 * MINUTE_MS;
const ITEM = `routines-view:${location.pathname}`;
const INTERRUPTED = { code: "interrupted", message: "The page was left before the reply came." };

/** Those of earlier visits and of other tabs too. */
export function storedAttempts(): Map<string, Attempt> {
  try {
    const entries: [string, Attempt][] = JSON.parse(localStorage.getItem(ITEM) ?? "[]");
    return new Map(entries.flatMap(([slug, attempt]) => (isRecent(attempt) ? [[slug, resumed(attempt)]] : [])));
  } catch {
    return new Map();
  }
}

export function record(slug: string, attempt: Attempt | undefined): void {
  const put = (attempts: Map<string, Attempt>, value: Attempt | undefined): Map<string, Attempt> => {
    attempts.delete(slug);
    return value ? attempts.set(slug, value) : attempts;
  };
  try {
    const stored = put(storedAttempts(), attempt?.phase === "refused" ? undefined : attempt);
    localStorage.setItem(ITEM, JSON.stringify([...stored]));
  } catch {
    // With storage blocked, the server's refusal of a second live run still holds.
  }
  update({ attempts: put(new Map(state.attempts), attempt) });
}

/** Also if Tilde will not say how the run is going. */
export function isUnderWay(attempt: Attempt | undefined): boolean {
  if (attempt?.phase !== "started") return attempt?.phase === "sending";
  return attempt.outcome.status === "running" || attempt.outcome.reason === UNREADABLE;
}

export function followedRuns(): Followed[] {
  return [...state.attempts]
    .flatMap(([slug, attempt]) => {
      if (attempt.phase === "started" && isUnderWay(attempt)) return { slug, run: attempt.run };
      return attempt.phase === "unsure" || attempt.phase === "refused" ? { slug } : [];
    })
    .slice(-MOST_FOLLOWED);
}

/** The attempts in the light of new facts. A refusal lasts only as long as the facts that it met. */
export function reviewed({ rows, followed, agentProblems, sourceProblem }: Overview): Map<string, Attempt> {
  const attempts = new Map<string, Attempt>();
  const stored = storedAttempts();
  for (const [slug, own] of state.attempts) {
    // Another tab may have had the reply that this one lacks.
    const other = stored.get(slug);
    const attempt = own.phase === "unsure" && other?.phase === "started" && other.key === own.key ? other : own;
    const row = rows.find((candidate) => candidate.slug === slug);
    if (!row || !isRecent(attempt)) continue;
    if (attempt.phase === "refused") {
      const { detail, edition, liveRun, problems } = row;
      const isUnreadable = problems.some(({ kind }) => kind === "unreadable");
      const grounds = JSON.stringify([detail, edition, liveRun?.startedAt, isUnreadable, agentProblems, sourceProblem]);
      if ((attempt.grounds ?? grounds) === grounds) attempts.set(slug, { ...attempt, grounds });
    } else if (attempt.phase === "started") {
      const { sessionId, routineId } = attempt.run;
      if (routineId !== row.routineId) continue;
      const listed = [row.liveRun, row.lastRun].find((run) => run?.sessionId === sessionId);
      attempts.set(slug, { ...attempt, outcome: followed[sessionId] ?? listed ?? attempt.outcome });
    } else attempts.set(slug, attempt);
  }
  return attempts;
}

/** What was under way when it was stored may have gone any way since. */
function resumed(attempt: Attempt): Attempt {
  if (attempt.phase === "sending") return { ...attempt, phase: "unsure", failure: INTERRUPTED };
  return attempt.phase === "started" ? { ...attempt, outcome: { status: "unknown", reason: UNREADABLE } } : attempt;
}

function isRecent({ at }: Attempt): boolean {
  return Date.now() - at < REMEMBER_MS;
}
