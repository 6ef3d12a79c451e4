import { resolve } from "node:path";
import { type RoutinesOptions, resolveSettings, type Settings } from "../compiler/settings.js";
import { RoutineError } from "../runtime/base/errors.js";
import { printable } from "../runtime/base/text.js";
import type { CommonFlags } from "./usage/command.js";

export function optionsOf({
  root,
  agentDir,
  agentId,
  installation,
  outFile,
  environment,
}: CommonFlags): RoutinesOptions {
  return { root, agentDir, agentId, installation, outFile, environment };
}

/** Empty if the project has none, or its settings cannot be read. */
export function projectEnvironments(flags: CommonFlags): string[] {
  return Object.keys(resolveSettings(optionsOf(flags), resolve()).settings.environments ?? {});
}

/** For a command that needs the settings without a compile. */
export function settingsOf(flags: CommonFlags): Settings {
  const { settings, problems } = resolveSettings(optionsOf(flags), resolve());
  const [problem] = problems;
  if (problem) throw new RoutineError(problem.code, printable(problem.message), problem.hint);
  return settings;
}
