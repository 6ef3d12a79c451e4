import { Compiler } from "../../compiler/compiler.js";
import { formatTime } from "../../runtime/base/time.js";
import { describeCron } from "../../runtime/cadence/describe.js";
import { ticksAfter } from "../../runtime/cadence/ticks.js";
import { errorSummary, showReports } from "../output/diagnostics.js";
import { coloursFor, table } from "../output/terminal.js";
import { optionsOf } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

interface ListFlags extends CommonFlags {
  next: number;
  from?: Date;
  tz?: string;
}

interface Listed {
  slug: string;
  cron: string;
  description: string;
  enabled: boolean;
  nextRuns: Date[];
}

export async function list(flags: ListFlags): Promise<Outcome> {
  const { manifest, reports, settings } = await new Compiler(optionsOf(flags)).compile();
  const diagnostics = showReports(reports, settings.root, flags.json);
  if (!manifest) return { json: { routines: [], diagnostics }, text: () => `${errorSummary(reports)}.`, failed: true };
  const from = flags.from ?? new Date();
  const routines = manifest.routines.map(
    ({ slug, cron, enabled }): Listed => ({
      slug,
      cron,
      description: describeCron(cron),
      enabled,
      nextRuns: enabled ? ticksAfter(cron, from, flags.next) : [],
    }),
  );
  const none = `No routines in ${settings.agentDir}/routines. Write one with: openbot routine new <slug>`;
  return { json: { routines }, text: () => (routines.length > 0 ? asTable(routines, flags.tz) : none) };
}

function asTable(routines: Listed[], timeZone: string | undefined): string {
  const { bold, dim } = coloursFor(process.stdout);
  const local =
    timeZone &&
    new Intl.DateTimeFormat("en-GB", {
      timeZone,
      weekday: "short",
      day: "numeric",
      month: "short",
      hour: "2-digit",
      minute: "2-digit",
    });
  const when = (time: Date): string => `${formatTime(time)}${local ? dim(`  ${local.format(time)} ${timeZone}`) : ""}`;
  const rows = routines.flatMap(({ slug, cron, description, enabled, nextRuns: [first, ...later] }) => [
    [bold(slug), cron, description, enabled ? (first ? when(first) : "") : dim("disabled")],
    ...later.map((time) => ["", "", "", when(time)]),
  ]);
  return table([["ROUTINE", "CRON", "CADENCE", "NEXT RUN"].map(dim), ...rows]);
}
