import { relative } from "node:path";
import { type Compilation, Compiler } from "../../compiler/compiler.js";
import { removeManifest, writeManifest } from "../../compiler/emit/write.js";
import { manifestPath } from "../../compiler/settings.js";
import { watchRoutines } from "../../compiler/watch.js";
import { plural, printable } from "../../runtime/base/text.js";
import { errorSummary, showReports } from "../output/diagnostics.js";
import { report } from "../output/report.js";
import { note } from "../output/terminal.js";
import { optionsOf } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function check(flags: CommonFlags): Promise<Outcome> {
  const { manifest, reports, settings } = await new Compiler(optionsOf(flags)).compile();
  return {
    json: { diagnostics: showReports(reports, settings.root, flags.json) },
    text: () =>
      manifest ? `Checked ${plural(manifest.routines.length, "routine")}: no errors.` : `${errorSummary(reports)}.`,
    failed: !manifest,
  };
}

export async function build(flags: CommonFlags & { watch?: boolean }): Promise<Outcome | undefined> {
  const compiler = new Compiler(optionsOf(flags));
  if (!flags.watch) return finish(await compiler.compile(), flags);
  note("Watching for changes. Ctrl-C stops.");
  watchRoutines(compiler, process.cwd(), {
    onResult: (compilation) => report(flags, () => finish(compilation, flags)),
    onFailure: (error) => report(flags, () => Promise.reject(error)),
  });
  return undefined;
}

async function finish({ manifest, reports, settings }: Compilation, flags: CommonFlags): Promise<Outcome> {
  const diagnostics = showReports(reports, settings.root, flags.json);
  const file = manifestPath(settings);
  if (!manifest) {
    removeManifest(file);
    // With unreadable settings, there is no telling where the last manifest went.
    const isUnsure = diagnostics.some(({ code }) => code === "settings-invalid");
    return {
      json: { digest: null, diagnostics },
      text: () => `${errorSummary(reports)}. ${isUnsure ? "No manifest was written" : "There is no manifest"}.`,
      failed: true,
    };
  }
  const written = await writeManifest(manifest, file);
  const where = `${plural(manifest.routines.length, "routine")} in ${printable(relative(".", file))}`;
  return {
    json: { digest: manifest.digest, diagnostics },
    text: () => `${where}${written ? "" : " (unchanged)"}\n${manifest.digest}`,
  };
}
