// The health table of docs/operating.md. A routine's health is that of its worst problem.
import { DAY_MS } from "../base/time.js";
import { isFailure, type RunStatus } from "../model/outcome.js";
import { type History, MOST_FAILURES } from "./history.js";
import { type Run, timeOf } from "./run.js";
import type { Entry } from "./survey.js";

export type Health = "failing" | "attention" | "healthy" | "off";

const HEALTH_OF = {
  agent: "failing",
  failed: "failing",
  missed: "failing",
  spare: "failing",
  pending: "attention",
  drifted: "attention",
  orphaned: "attention",
  overlap: "attention",
  unknown: "attention",
  unreadable: "attention",
} as const satisfies Record<string, Health>;

/** One reason that a routine is not healthy. Its text holds no time, so that a reader can show `at` in any zone. */
export interface Problem {
  /** `agent` repeats one of the agent's problems. */
  kind: keyof typeof HEALTH_OF;
  what: string;
  todo: string;
  /** The run or tick that it is about. */
  at?: string;
  sessionId?: string;
}

const ORDER: Health[] = ["failing", "attention", "healthy", "off"];

const ENDED: Partial<Record<RunStatus, string>> = {
  "timed-out": "timed out",
  cancelled: "was cancelled",
  "needs-interaction": "needed a person",
  skipped: "was skipped as late",
};

const UNDROPPED =
  "Wrap the agent in this release's routineEndpoint or routineRunner, and deploy it. If it has that, update its " +
  "Node.js. This clears when the agent drops the next such firing.";

/** Problems are worst first. A routine that is off has none. */
export function judge(entry: Entry, history: History | undefined, now: Date): { health: Health; problems: Problem[] } {
  const { deployed, isWanted, cannotRun, sync } = entry;
  if (deployed && !deployed.mayFire && !isWanted) return { health: "off", problems: [] };
  const problems: Problem[] = [
    ...(cannotRun ? [{ kind: "agent" as const, what: "The agent cannot run it.", todo: cannotRun }] : []),
    ...(sync.difference ? [{ kind: sync.state as Problem["kind"], ...sync.difference }] : []),
    ...(history ? problemsOfRuns(history, now) : []),
  ];
  const rank = ({ kind }: Problem): number => ORDER.indexOf(HEALTH_OF[kind]);
  const [worst] = problems.sort((a, b) => rank(a) - rank(b));
  return { health: worst ? HEALTH_OF[worst.kind] : "healthy", problems };
}

function problemsOfRuns(history: History, now: Date): Problem[] {
  const { lastRun, lastTick, unknownRun, undroppedSpare, failures, unreadable } = history;
  const problems: Problem[] = [];
  const add = (kind: Problem["kind"], run: Run, what: string, todo = run.error): void => {
    const { sessionId, scheduledAt, startedAt } = run;
    const at = (scheduledAt ?? startedAt) as string;
    problems.push({ kind, what, todo: todo ?? "The session has the detail.", at, ...(sessionId && { sessionId }) });
  };
  if (lastTick?.status === "missed") add("missed", lastTick, "Its last tick was missed.");
  if (lastRun && isFailure(lastRun)) {
    const streak =
      failures > 1 ? ` That makes ${failures}${failures === MOST_FAILURES ? " or more" : ""} failures in a row.` : "";
    add("failed", lastRun, `Its last run ${ENDED[lastRun.status] ?? "failed"}.${streak}`);
  }
  if (undroppedSpare)
    add("spare", undroppedSpare, "The agent did not drop a firing at which it was not due.", UNDROPPED);
  if (lastTick?.skipped === "overlap") add("overlap", lastTick, "Its last tick was skipped for overlap.");
  if (unknownRun && timeOf(unknownRun) >= now.getTime() - DAY_MS)
    add("unknown", unknownRun, "Nothing shows that a recent run did its work.");
  if (unreadable) problems.push({ kind: "unreadable", what: "Its runs cannot be read.", todo: unreadable });
  return problems;
}

export function isTroubled({ health }: { health: Health }): boolean {
  return health === "failing" || health === "attention";
}

export function problemsFirst<Row extends { health: Health }>(routines: Row[]): Row[] {
  return routines.toSorted((a, b) => ORDER.indexOf(a.health) - ORDER.indexOf(b.health));
}
