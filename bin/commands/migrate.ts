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
  const left = [...new Set(diagnostics.map(({ file }) => file))];
  const text = (): string => {
    if (moved.length + left.length === 0) return `There are no schedules in ${settings.agentDir}/schedules.`;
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
      ...(left.length > 0
        ? [
            `${plural(left.length, "file")} left untouched, for the reasons above. Builds fail until schedules/ is gone.`,
          ]
        : []),
    ].join("\n");
  };
  return { json: { moved, diagnostics }, text, failed: left.length > 0 };
}
