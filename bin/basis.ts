// What `status`, `runs` and `stop` go by. They are needed most when the source is broken, or is not here.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { manifestPath, resolveSettings, type Settings } from "../compiler/settings.js";
import { RoutineError } from "../runtime/base/errors.js";
import { printable } from "../runtime/base/text.js";
import type { Manifest } from "../runtime/model/manifest.js";
import type { Owner } from "../runtime/status/owner.js";
import { builtManifest, currentManifest } from "./manifests.js";
import { note } from "./output/terminal.js";
import { optionsOf } from "./project.js";
import type { CommonFlags } from "./usage/command.js";

export interface Basis {
  from: Manifest | Owner;
  /** Why Tilde's stamps stand in for the source, if they do. */
  withoutSource?: string;
}

/** The current manifest or, failing that, whose routines to look for. It says so on stderr. */
export async function basisOf(path: string | undefined, flags: CommonFlags): Promise<Basis> {
  if (path !== undefined) return { from: await currentManifest(path, flags) };
  const { settings } = resolveSettings(optionsOf(flags), resolve());
  let why: string;
  if (!hasSource(settings) && !existsSync(manifestPath(settings))) why = "There is no source here.";
  else if (hasSource(settings) && settings.environments && settings.environment === undefined)
    why = "The project has environments, and --environment names none.";
  else {
    try {
      return { from: await currentManifest(undefined, flags) };
    } catch (error) {
      if (!(error instanceof RoutineError)) throw error;
      why = error.message;
    }
  }
  const from = await ownerOf(flags);
  const withoutSource = `${why} This goes by Tilde's stamps alone, so changes that are not deployed do not show.`;
  note(withoutSource);
  return { from, withoutSource };
}

/** Whose routines, with no compile: by the flags, then the settings or, with no source, the built manifest. */
export async function ownerOf(flags: CommonFlags): Promise<Owner> {
  const { settings, problems } = resolveSettings(optionsOf(flags), resolve());
  const built = hasSource(settings) ? undefined : await builtIfAny(flags);
  if (built) return { agentId: flags.agentId ?? built.agentId, installation: flags.installation ?? built.installation };
  const [problem] = problems;
  const isGuess =
    flags.installation === undefined &&
    settings.installation === "default" &&
    (problem !== undefined || !existsSync(join(settings.root, "package.json")));
  // The settings may name another agent than the default, whose routines must not be taken for these.
  if (isGuess && problem && flags.agentId === undefined)
    throw new RoutineError(problem.code, printable(problem.message), "Mend that, or name the agent with --agent-id.");
  return { agentId: settings.agentId, installation: isGuess ? undefined : settings.installation };
}

function hasSource({ root, agentDir }: Settings): boolean {
  return existsSync(join(root, agentDir));
}

function builtIfAny(flags: CommonFlags): Promise<Manifest | undefined> {
  return builtManifest(undefined, { ...flags, agentId: undefined, installation: undefined }).then(
    ({ manifest }) => manifest,
    () => undefined,
  );
}
