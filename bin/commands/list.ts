import { Compiler } from "../../compiler/compiler.js";
import { printable } from "../../runtime/base/text.js";
import { cadenceOf } from "../../runtime/cadence/cadence.js";
import { errorSummary, showReports } from "../output/diagnostics.js";
import { coloursFor, table, withBinName } from "../output/terminal.js";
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
  timezone: string;
  /** The cadence in words. */
  description: string;
  /** The routine's own `description`. */
  summary: string | undefined;
  enabled: boolean;
  nextRuns: Date[];
}

export async function list(flags: ListFlags): Promise<Outcome> {
  const { manifest, reports, settings } = await new Compiler(optionsOf(flags)).compile();
  const diagnostics = showReports(reports, settings.root, flags.json);
  if (!manifest) return { json: { routines: [], diagnostics }, text: () => `${errorSummary(reports)}.`, failed: true };
  const from = flags.from ?? new Date();
  const routines = manifest.routines.map(({ slug, cron, timezone, description: summary, enabled }): Listed => {
    const cadence = cadenceOf({ cron, timezone });
    const nextRuns = enabled ? cadence.ticksAfter(from, flags.next) : [];
    return { slug, cron, timezone, description: cadence.describe(), summary, enabled, nextRuns };
  });
  const none = `No routines in ${settings.agentDir}/routines. ${withBinName("Write one with: openbot routine new <slug>")}`;
  return { json: { routines }, text: () => (routines.length > 0 ? asTable(routines, flags.tz) : none) };
}

function asTable(routines: Listed[], readersZone: string | undefined): string {
  const { bold, dim } = coloursFor(process.stdout);
  const local =
    readersZone &&
    new Intl.DateTimeFormat("en-GB", {
      timeZone: readersZone,
      weekday: "short",
      day: "numeric",
      month: "short",
      hour: "2-digit",
      minute: "2-digit",
    });
  const rows = routines.flatMap((routine) => {
    const { slug, cron, description, summary, enabled, nextRuns } = routine;
    const [first = "", ...later] = nextRuns.map(
      (time) => cadenceOf(routine).format(time) + (local ? dim(`  ${local.format(time)} ${readersZone}`) : ""),
    );
    return [
      [bold(slug), cron, description, enabled ? first : dim("disabled")],
      ...later.map((time) => ["", "", "", time]),
      ...(summary ? [dim(`  ${printable(summary, summary.length)}`)] : []),
    ];
  });
  // A summary runs under all the columns, so that it widens none.
  const heading = ["ROUTINE", "CRON", "CADENCE", "NEXT RUN"].map(dim);
  const lines = table([heading, ...rows.filter((row) => typeof row !== "string")])
    .split("\n")
    .values();
  return [heading, ...rows].map((row) => (typeof row === "string" ? row : lines.next().value)).join("\n");
}
