import { printable } from "../../runtime/base/text.js";
import { formatTime } from "../../runtime/base/time.js";
import type { Run } from "../../runtime/status/run.js";
import { routineRuns } from "../../runtime/status/runs.js";
import { currentManifest } from "../manifests.js";
import { paintStatus } from "../output/runs.js";
import { coloursFor, table } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function runs(slug: string, flags: CommonFlags & { limit: number }): Promise<Outcome> {
  const result = await routineRuns(await currentManifest(undefined, flags), slug, { limit: flags.limit });
  return {
    json: result,
    text: () => (result.runs.length > 0 ? format(result.runs) : `${printable(slug)} has not run yet.`),
  };
}

function format(list: Run[]): string {
  const rows = list.map((run) => [
    formatTime(run.startedAt ?? (run.scheduledAt as string)),
    run.trigger,
    paintStatus(run),
    printable(run.sessionId ?? "-"),
    run.error ?? (run.status === "unknown" ? "Tilde handed it off, and keeps no record of the turn." : ""),
  ]);
  return table([["TIME", "TRIGGER", "STATUS", "SESSION", "WHY"].map(coloursFor(process.stdout).dim), ...rows]);
}
