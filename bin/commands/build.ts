import { relative } from "node:path";
import { type Compilation, Compiler } from "../../compiler/compiler.js";
import { isError, type Report } from "../../compiler/diagnostics/diagnostic.js";
import { sortReports } from "../../compiler/diagnostics/reports.js";
import { removeManifest, writeManifest } from "../../compiler/emit/write.js";
import { manifestPath, resolveSettings } from "../../compiler/settings.js";
import { watchRoutines } from "../../compiler/watch.js";
import { plural, printable } from "../../runtime/base/text.js";
import { errorSummary, showReports } from "../output/diagnostics.js";
import { report } from "../output/report.js";
import { note } from "../output/terminal.js";
import { optionsOf, projectEnvironments } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function check(flags: CommonFlags): Promise<Outcome> {
  const options = optionsOf(flags);
  const names = projectEnvironments(flags);
  const { root, environment: chosen } = resolveSettings(options, process.cwd()).settings;
  let reports: Report[] = [];
  let routines = 0;
  // The chosen one counts too, so that a name that is no environment is an error here as in a build.
  for (const environment of new Set([chosen ?? names[0], ...names])) {
    const compilation = await new Compiler({ ...options, environment }).compile();
    reports = sortReports(reports.concat(compilation.reports));
    routines = compilation.manifest?.routines.length ?? 0;
  }
  const failed = reports.some(isError);
  const where = names.length > 0 ? ` in ${names.join(", ")}` : "";
  const warnings = reports.length > 0 ? `, ${plural(reports.length, "warning")}` : "";
  return {
    json: { diagnostics: showReports(reports, root, flags.json) },
    text: () =>
      failed ? `${errorSummary(reports)}.` : `Checked ${plural(routines, "routine")}${where}: no errors${warnings}.`,
    failed,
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
  const environment = manifest.environment ? ` for ${manifest.environment}` : "";
  const where = `${plural(manifest.routines.length, "routine")}${environment} in ${printable(relative(".", file))}`;
  return {
    json: { digest: manifest.digest, diagnostics },
    text: () => `${where}${written ? "" : " (unchanged)"}\n${manifest.digest}`,
  };
}
