import { Command, CommanderError } from "commander";
import { setBinName } from "./output/terminal.js";
import { addAuthoringCommands } from "./usage/authoring.js";
import { addDeployCommands } from "./usage/deploy.js";
import { addOperateCommands } from "./usage/operate.js";

const ABOUT = "Recurring work for an agent: routine files in, Tilde schedules out.";

/** Exits 0 on success, 1 on failure and 2 on wrong usage. */
export async function main(name: "openbot" | "openbot-routine", args: string[]): Promise<void> {
  // A reader such as `head` may leave early, which is no failure of ours.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  setBinName(name);
  const program = new Command(name).description(ABOUT).exitOverride().showHelpAfterError("Add --help for usage.");
  const routine = name === "openbot" ? program.command("routine").description(ABOUT) : program;
  addAuthoringCommands(routine);
  addDeployCommands(routine);
  addOperateCommands(routine);
  try {
    // `openbot-routine routine list` works too, so a line copied from the docs needs one word changed.
    await program.parseAsync(routine === program && args[0] === "routine" ? args.slice(1) : args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    process.exitCode = 2;
    if (args.includes("--json")) console.log(JSON.stringify({ error: { code: "usage", message: error.message } }));
  }
}
