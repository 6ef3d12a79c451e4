// Files in usage/ only declare commands, so that --help loads none of their code.
import { type Command, InvalidArgumentError } from "commander";

/** The flags that every command takes. */
export interface CommonFlags {
  json?: boolean;
  root?: string;
  agentDir?: string;
  agentId?: string;
  installation?: string;
  outFile?: string;
  environment?: string;
}

/** What a command did. `json` or `text` goes to stdout. */
export interface Outcome {
  json: object;
  text: () => string;
  failed?: boolean;
}

export const ACCESS_HELP = `
Tilde access comes from the environment.
  Connect API: TILDE_URL and, optionally, TILDE_API_KEY and TILDE_AGENT_ID.
  REST API: TILDE_API_KEY, TILDE_ORG_ID, TILDE_TEAM_ID and, optionally, TILDE_BASE_URL.`;

export function addCommand(routine: Command, nameAndArguments: string, summary: string): Command {
  return routine
    .command(nameAndArguments)
    .description(summary)
    .option("--json", "print one JSON value on stdout, on failure too")
    .optionsGroup("Settings, which override package.json's openbot.routines:")
    .option("--root <folder>", "the project root (default: found from the working folder)")
    .option("--agent-dir <folder>", "the agent's folder, under the root (default: configuration/agent)")
    .option("--agent-id <id>", "the agent's id in Tilde (default: factory)")
    .option("--installation <name>", "who owns the remote routines (default: the package's name)")
    .option("--environment <name>", "which of the project's environments to use")
    .option("--out-file <file>", "the manifest, under the root (default: dist/routines.manifest.json)")
    .optionsGroup("Options:");
}

/** A parser for a flag that takes a whole number. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}
