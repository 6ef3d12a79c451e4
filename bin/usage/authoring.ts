import { type Command, InvalidArgumentError } from "commander";
import { report } from "../output/report.js";
import { addCommand, wholeNumber } from "./command.js";

export function addAuthoringCommands(routine: Command): void {
  addCommand(routine, "build", "Check the routines and write the manifest, without a bundler")
    .option("--watch", "build again after every change; with --json, print one value a line")
    .action((flags) => report(flags, async () => (await import("../commands/build.js")).build(flags)));

  addCommand(routine, "check", "Check the routines, in every environment, and write nothing").action((flags) =>
    report(flags, async () => (await import("../commands/build.js")).check(flags)),
  );

  addCommand(routine, "list", "Show each routine's cadence in words and its next runs, offline")
    .option("--next <n>", "how many runs to show", wholeNumber(0, 1000), 1)
    .option(
      "--from <time>",
      "show runs after this ISO 8601 time, in UTC unless it has an offset (default: now)",
      isoTime,
    )
    .option("--tz <zone>", "show the runs in this IANA zone too, such as Europe/Paris", timeZone)
    .action((flags) => report(flags, async () => (await import("../commands/list.js")).list(flags)));

  addCommand(routine, "diff <base-manifest>", "Show how the source differs from an earlier manifest, offline").action(
    (path, flags) => report(flags, async () => (await import("../commands/diff.js")).diff(path, flags)),
  );

  addCommand(routine, "new <slug>", "Write a new routine, switched off until it has a prompt")
    .option("--cron <cron>", "five fields, in quotes", "0 9 * * 1-5")
    .option("--timezone <zone>", "the zone that the cron is read in, such as Europe/Paris", "UTC")
    .option("--ts", "write TypeScript, not Markdown")
    .action((slug, flags) => report(flags, async () => (await import("../commands/new.js")).create(slug, flags)));

  addCommand(routine, "migrate", "Move Eve's schedules/ to routines/")
    .option("--dry-run", "say what would move, and change nothing")
    .action((flags) => report(flags, async () => (await import("../commands/migrate.js")).migrate(flags)));
}

function isoTime(text: string): Date {
  const [, day, clock = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/.exec(text) ?? [];
  const time = new Date(`${day}T${clock}${zone}`);
  // Date would turn 30 February into a day in March.
  if (!Number.isNaN(time.getTime()) && new Date(`${day}`).toISOString().startsWith(`${day}`)) return time;
  throw new InvalidArgumentError("Give a time such as 2027-03-01 or 2027-03-01T09:00Z.");
}

function timeZone(text: string): string {
  try {
    const resolved = new Intl.DateTimeFormat("en", { timeZone: text }).resolvedOptions().timeZone;
    // Some versions of Node resolve a zone to an old name, such as Asia/Calcutta.
    return resolved.toLowerCase() === text.toLowerCase() ? resolved : text;
  } catch {
    throw new InvalidArgumentError("Give an IANA zone, such as Europe/Paris.");
  }
}
