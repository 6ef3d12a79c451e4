import { printable } from "../../runtime/base/text.js";
import type { Run } from "../../runtime/status/run.js";
import { routineRuns } from "../../runtime/status/runs.js";
import { basisOf } from "../basis.js";
import { formatIn, paintStatus } from "../output/runs.js";
import { coloursFor, table } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function runs(slug: string, flags: CommonFlags & { limit: number }): Promise<Outcome> {
  const { from, withoutSource } = await basisOf(undefined, flags);
  const result = await routineRuns(from, slug, { limit: flags.limit });
  return {
    json: { ...result, withoutSource },
    text: () => (result.runs.length > 0 ? format(result.runs, result.timezone) : `${printable(slug)} has not run yet.`),
  };
}

function format(list: Run[], timezone: string): string {
  const rows = list.map((run) => [
    formatIn(timezone, (run.scheduledAt ?? run.startedAt) as string),
    run.trigger,
    paintStatus(run),
    printable(run.sessionId ?? "-"),
    run.error ?? "",
  ]);
  return table([["TIME", "TRIGGER", "STATUS", "SESSION", "WHY"].map(coloursFor(process.stdout).dim), ...rows]);
}
