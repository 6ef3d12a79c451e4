import { appendFileSync } from "node:fs";
import { Compiler } from "../../compiler/compiler.js";
import { systemCode } from "../../runtime/base/errors.js";
import { diffManifests } from "../../runtime/model/diff.js";
import { readManifest } from "../../runtime/model/read-manifest.js";
import { errorSummary, showReports } from "../output/diagnostics.js";
import { diffMarkdown, diffText } from "../output/diff.js";
import { note } from "../output/terminal.js";
import { optionsOf, projectEnvironments } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function diff(basePath: string, flags: CommonFlags): Promise<Outcome> {
  const base = await readManifest(basePath);
  // Against another environment, every prompt that has a value would seem changed.
  const environment = flags.environment ?? projectEnvironments(flags).find((name) => name === base.environment);
  const { manifest, reports, settings } = await new Compiler({ ...optionsOf(flags), environment }).compile();
  // A code frame would show a line of a prompt.
  const frameless = reports.map(({ diagnostic }) => ({ diagnostic }));
  const diagnostics = showReports(frameless, settings.root, flags.json);
  if (!manifest) return { json: { changes: [], diagnostics }, text: () => `${errorSummary(reports)}.`, failed: true };
  const difference = diffManifests(base, manifest);
  const summaryFile = process.env.GITHUB_STEP_SUMMARY;
  if (summaryFile) addToSummary(summaryFile, diffMarkdown(difference));
  const changes = difference.routines.map(({ slug, change, fields }) => ({ slug, change, fields }));
  return { json: { changes }, text: () => diffText(difference) };
}

function addToSummary(file: string, markdown: string): void {
  try {
    appendFileSync(file, markdown);
  } catch (error) {
    note(`The job summary could not be written (${systemCode(error)}).`);
  }
}
