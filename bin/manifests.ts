// Where a command that talks to Tilde gets its manifest.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isError } from "../compiler/diagnostics/diagnostic.js";
import { manifestPath, type RoutinesOptions, resolveSettings } from "../compiler/settings.js";
import { RoutineError } from "../runtime/base/errors.js";
import { plural, printable } from "../runtime/base/text.js";
import type { Manifest } from "../runtime/model/manifest.js";
import { readManifest } from "../runtime/model/read-manifest.js";
import { optionsOf, settingsOf } from "./project.js";
import { sourceRoot } from "./source-root.js";
import type { CommonFlags } from "./usage/command.js";

const PLUGIN_OPTION =
  'If a plugin option gives "environments", move them to package.json, under "openbot": { "routines": … }.';

/** The file that was named, or else the one that `build` writes. */
export async function builtManifest(
  path: string | undefined,
  flags: CommonFlags,
): Promise<{ manifest: Manifest; file: string }> {
  const file = path ?? relative(".", manifestPath(settingsOf(flags)));
  const manifest = await readManifest(file);
  for (const setting of ["agentId", "installation", "environment"] as const) {
    const built = manifest[setting];
    if (flags[setting] === undefined || flags[setting] === built) continue;
    const message = `The manifest was built with ${built === undefined ? `no ${setting}` : `${setting} "${printable(built)}"`}, and a flag cannot change that.`;
    throw new RoutineError("manifest-settings", message, "Build it again with that flag.");
  }
  return { manifest, file };
}

/** Compiles the source. Its error gives only a place and a code, since a diagnostic's message can quote a prompt. */
export async function sourceManifest(options: RoutinesOptions): Promise<Manifest> {
  const { Compiler } = await import("../compiler/compiler.js");
  const { manifest, reports } = await new Compiler(options).compile();
  if (manifest) return manifest;
  const errors = reports.filter(isError).map(({ diagnostic }) => diagnostic);
  const [first] = errors.map(({ file, line, code }) => `${printable(file)}${line ? `:${line}` : ""} (${code})`);
  throw new RoutineError(
    "source-invalid",
    `The source has ${plural(errors.length, "error")}. The first is at ${first}.`,
    'Run "openbot routine check" for the fixes.',
  );
}

/** The file that was named; else the source; else, where there is no source, the built manifest. */
export async function currentManifest(path: string | undefined, flags: CommonFlags): Promise<Manifest> {
  if (path === undefined) {
    const settings = settingsOf(flags);
    if (existsSync(join(settings.root, settings.agentDir)) || !existsSync(manifestPath(settings)))
      return sourceManifest(optionsOf(flags));
  }
  return (await builtManifest(path, flags)).manifest;
}

/** Rejects if the manifest's source is here and compiles to something else. */
export async function requireFresh(manifest: Manifest, file: string, flags: CommonFlags): Promise<void> {
  const { agentDir, agentId, installation, environment } = manifest;
  const root = sourceRoot(manifest, file, flags);
  if (root === undefined) return;
  const { settings, problems } = resolveSettings({ root }, ".");
  if (environment !== undefined && problems.length === 0 && !Object.hasOwn(settings.environments ?? {}, environment)) {
    const message = `${printable(file)} cannot be checked against its source: package.json does not declare its environment, "${printable(environment)}".`;
    throw new RoutineError(
      "manifest-settings",
      message,
      `${PLUGIN_OPTION} To deploy with no check, pass --allow-stale.`,
    );
  }
  const stale = (why: string): RoutineError =>
    new RoutineError(
      "manifest-stale",
      `${printable(file)} is stale. ${why}`,
      "Build again. To deploy it as it is, as in a rollback, pass --allow-stale.",
    );
  const current = await sourceManifest({ root, agentDir, agentId, installation, environment }).catch((error) => {
    throw error instanceof RoutineError ? stale(error.message) : error;
  });
  if (current.digest === manifest.digest) return;
  const changed = Object.keys({ ...manifest.sources, ...current.sources }).filter(
    (path) => manifest.sources[path] !== current.sources[path],
  );
  const more = changed.length > 1 ? ` and ${plural(changed.length - 1, "other file")}` : "";
  throw stale(
    changed[0]
      ? `${printable(changed[0])}${more} changed since it was built.`
      : `Its source compiles to another digest${environment ? `, as when a value of ${printable(environment)} changes. ${PLUGIN_OPTION}` : "."}`,
  );
}
