import { plural, printable } from "../../runtime/base/text.js";
import { isTroubled, type Problem, problemsFirst } from "../../runtime/status/health.js";
import { type RoutineStatus, routineStatus, type Status } from "../../runtime/status/status.js";
import { basisOf } from "../basis.js";
import { formatTarget } from "../output/plan.js";
import { formatIn, paintStatus } from "../output/runs.js";
import { coloursFor, table } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

const HEADINGS = ["HEALTH", "ROUTINE", "STATE", "ENABLED", "CADENCE", "NEXT RUN", "LAST RUN", "SESSION"];

export async function status(path: string | undefined, flags: CommonFlags & { check?: boolean }): Promise<Outcome> {
  const { from, withoutSource } = await basisOf(path, flags);
  const result = await routineStatus(from);
  return {
    json: { ...result, withoutSource },
    text: () => format(result, withoutSource !== undefined),
    failed: Boolean(flags.check) && !result.ok,
  };
}

function format({ target, ok, agentProblems, routines }: Status, isByStamps: boolean): string {
  const { bold, dim, green, red, yellow } = coloursFor(process.stdout);
  const tint = { failing: red, attention: yellow, healthy: green, off: dim };
  const sorted = problemsFirst(routines);
  const rows = sorted.map(({ slug, health, state, enabled, description, timezone, nextRunAt, lastRun }) => [
    tint[health](health),
    printable(slug),
    state,
    enabled ? "yes" : "no",
    description,
    nextRunAt ? formatIn(timezone, nextRunAt) : "-",
    lastRun
      ? `${paintStatus(lastRun)}, ${formatIn(timezone, (lastRun.scheduledAt ?? lastRun.startedAt) as string)}`
      : "-",
    printable(lastRun?.sessionId ?? "-"),
  ]);
  const troubles = sorted.flatMap((routine) =>
    routine.problems
      .filter(({ kind }) => kind !== "agent")
      .map((problem) => `${tint[routine.health](printable(routine.slug))}: ${inWords(problem, routine)}`),
  );
  const troubled = routines.filter(isTroubled).length;
  const verdict = ok ? "all is well" : `${troubled} to look at${agentProblems.length ? ", and the agent" : ""}`;
  return [
    bold(formatTarget(target)),
    ...agentProblems.map(red),
    rows.length > 0 && table([HEADINGS.map(dim), ...rows]),
    troubles.join("\n"),
    `${plural(routines.length, "routine")}${isByStamps ? ", not compared with the source" : ""}: ${verdict}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function inWords({ what, todo, at, sessionId }: Problem, { timezone }: RoutineStatus): string {
  const where = [at && formatIn(timezone, at), sessionId && `session ${printable(sessionId)}`].filter(Boolean);
  return `${what} ${todo}${where.length > 0 ? `\n  ${where.join(", ")}` : ""}`;
}
