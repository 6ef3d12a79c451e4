import type { Command } from "commander";
import { report } from "../output/report.js";
import { ACCESS_HELP, addCommand } from "./command.js";

export function addDeployCommands(routine: Command): void {
  addCommand(routine, "deploy [manifest]", "Make Tilde match the manifest: plan, then apply")
    .option("--dry-run", "show the plan, and write nothing")
    .option("--prune", "delete routines that left the source, instead of switching them off")
    .option("--resume", "switch on again routines that were switched off in Tilde")
    .option("--adopt", "take over another installation's or environment's routines, and stop ours on another agent")
    .option("--allow-empty", "let an empty manifest stop every routine")
    .option("--allow-older", "deploy even if Tilde has routines from a later commit")
    .option("--allow-stale", "deploy a manifest that differs from the source, as in a rollback; implies --allow-older")
    .addHelpText("after", ACCESS_HELP)
    .action((path, flags) => report(flags, async () => (await import("../commands/deploy.js")).deploy(path, flags)));
}
