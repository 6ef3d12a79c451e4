import { posix } from "node:path";
import { migrateSchedules } from "../../compiler/edit/migrate.js";
import { plural } from "../../runtime/base/text.js";
import { showReports } from "../output/diagnostics.js";
import { withBinName } from "../output/terminal.js";
import { settingsOf } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function migrate(flags: CommonFlags & { dryRun?: boolean }): Promise<Outcome> {
  const settings = settingsOf(flags);
  const { moved, reports } = await migrateSchedules(settings, flags.dryRun ?? false);
  const diagnostics = showReports(reports, settings.root, flags.json);
  // A reason may lie in a file that a schedule imports.
  const top = `${posix.join(settings.agentDir, "schedules")}/`.toLowerCase();
  const left = new Set(diagnostics.map(({ file }) => file).filter((file) => file.toLowerCase().startsWith(top)));
  const text = (): string => {
    if (moved.length + diagnostics.length === 0) return `There are no schedules in ${settings.agentDir}/schedules.`;
    return [
      ...moved.map(({ from, to }) => `${from} -> ${to}`),
      `${flags.dryRun ? "Would move" : "Moved"} ${plural(moved.length, "schedule")}.`,
      ...(moved.length > 0
        ? [
            withBinName(
              "A routine with no timezone runs in UTC. Self-hosted Eve used the server's zone: check the times with openbot routine list.",
            ),
          ]
        : []),
      ...(left.size > 0
        ? [`${plural(left.size, "file")} left untouched, for the reasons above. Builds fail until schedules/ is gone.`]
        : []),
    ].join("\n");
  };
  return { json: { moved, diagnostics }, text, failed: diagnostics.length > 0 };
}
