import { plural, printable } from "../../runtime/base/text.js";
import { formatTime } from "../../runtime/base/time.js";
import { problemsFirst } from "../../runtime/status/health.js";
import { type RoutineStatus, routineStatus, type Status } from "../../runtime/status/status.js";
import { currentManifest } from "../manifests.js";
import { formatTarget } from "../output/plan.js";
import { paintStatus } from "../output/runs.js";
import { coloursFor, table } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function status(path: string | undefined, flags: CommonFlags & { check?: boolean }): Promise<Outcome> {
  const result = await routineStatus(await currentManifest(path, flags));
  const failed = Boolean(flags.check) && result.routines.some(({ state }) => state !== "reconciled");
  return { json: result, text: () => format(result), failed };
}

function format({ target, agentProblems, routines }: Status): string {
  const { bold, dim, green, red, yellow } = coloursFor(process.stdout);
  const tint = { failing: red, attention: yellow, healthy: green, off: dim };
  const sorted = problemsFirst(routines);
  const rows = sorted.map((routine) => [
    printable(routine.slug),
    tint[routine.health](routine.state),
    routine.enabled ? "yes" : "no",
    routine.description,
    routine.nextRunAt ? formatTime(routine.nextRunAt) : "-",
    routine.lastRun ? `${paintStatus(routine.lastRun)}, ${formatTime(routine.lastRun.startedAt as string)}` : "-",
    printable(routine.lastRun?.sessionId ?? "-"),
  ]);
  const troubled = sorted.filter((routine) => /failing|attention/.test(routine.health));
  const verdict =
    troubled.length + agentProblems.length === 0
      ? "all is well"
      : `${troubled.length} to look at${agentProblems.length ? ", and the agent" : ""}`;
  return [
    bold(formatTarget(target)),
    ...agentProblems.map(red),
    rows.length > 0 &&
      table([["ROUTINE", "STATE", "ENABLED", "CADENCE", "NEXT RUN", "LAST RUN", "SESSION"].map(dim), ...rows]),
    troubled.map((routine) => `${tint[routine.health](printable(routine.slug))}: ${troubleOf(routine)}`).join("\n"),
    `${plural(routines.length, "routine")}: ${verdict}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function troubleOf({ missedAt, detail, lastRun }: RoutineStatus): string {
  return [missedAt && `Tilde never fired its tick of ${formatTime(missedAt)}.`, detail, lastRun?.error]
    .filter(Boolean)
    .join(" ");
}
