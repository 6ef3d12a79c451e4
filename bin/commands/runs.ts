import { printable } from "../../runtime/base/text.js";
import type { Run } from "../../runtime/status/run.js";
import { type Gap, routineRuns } from "../../runtime/status/runs.js";
import { basisOf } from "../basis.js";
import { formatIn, paintStatus } from "../output/runs.js";
import { coloursFor, table } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

const GAPS: Record<Gap["why"], (time: string) => string> = {
  off: () => "It is switched off, so no tick is judged.",
  changed: (time) => `Its cadence changed or was switched on at ${time}. No earlier tick is judged.`,
  "not-kept": (time) => `Tilde has no record from before ${time}. No earlier tick is judged.`,
};

export async function runs(slug: string, flags: CommonFlags & { limit: number }): Promise<Outcome> {
  const { from, withoutSource } = await basisOf(undefined, flags);
  const result = await routineRuns(from, slug, { limit: flags.limit });
  const { runs: list, gaps, timezone } = result;
  const text = (): string =>
    [
      list.length > 0 ? format(list, timezone) : `Tilde has no run of ${printable(slug)}.`,
      ...gaps.map(({ why, from, to }) => GAPS[why](formatIn(timezone, (to ?? from) as string))),
    ].join("\n");
  return { json: { ...result, withoutSource }, text };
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
