import type { Command } from "commander";
import { report } from "../output/report.js";
import { ACCESS_HELP, addCommand, wholeNumber } from "./command.js";

export function addOperateCommands(routine: Command): void {
  const add = (usage: string, summary: string): Command =>
    addCommand(routine, usage, summary).addHelpText("after", ACCESS_HELP);

  add("status [manifest]", "Show each routine's health, and whether Tilde matches the source")
    .option("--check", "fail if a routine is failing or needs attention, or the agent has a problem")
    .action((path, flags) => report(flags, async () => (await import("../commands/status.js")).status(path, flags)));

  add("runs <slug>", "Show a routine's recent runs, and the ticks that it missed")
    .option("--limit <n>", "how many to show", wholeNumber(1, 500), 20)
    .action((slug, flags) => report(flags, async () => (await import("../commands/runs.js")).runs(slug, flags)));

  add("run <slug>", "Ask Tilde to run a routine once, now")
    .option("--follow", "wait for the run to end, and exit 0 only if it completes")
    .option("--timeout <seconds>", "how long to follow (default: 3630, or 330 on the REST API)", wholeNumber(1, 86_400))
    .option("--deployed", "run what Tilde has, even if it differs from the source")
    .action((slug, flags) => report(flags, async () => (await import("../commands/run.js")).run(slug, flags)));

  add("stop [slugs...]", "Switch routines off in Tilde, until a deploy with --resume")
    .option("--all", "every routine of this installation")
    .action((slugs: string[], flags, command: Command) => {
      if (Boolean(flags.all) === slugs.length > 0)
        command.error("error: name the routines to stop, or else pass --all");
      return report(flags, async () => (await import("../commands/stop.js")).stop(flags.all ? "all" : slugs, flags));
    });

  add("doctor", "Check the source, the manifest, the keys, the agent and drift").action((flags) =>
    report(flags, async () => (await import("../commands/doctor.js")).doctor(flags)),
  );

  add("ui [manifest]", "Serve the Routines view on this machine")
    .option("--port <n>", "the port (default: a free one)", wholeNumber(0, 65_535))
    .action((path, flags) => report(flags, async () => (await import("../commands/ui.js")).ui(path, flags)));
}
