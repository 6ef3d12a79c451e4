import { existsSync } from "node:fs";
import { join } from "node:path";
import type { JsonMemo } from "../runtime/model/digest.js";
import { createManifest, type Manifest } from "../runtime/model/manifest.js";
import { type Compiled, compileFiles, projectOf } from "./compile-files.js";
import { isError, type Report } from "./diagnostics/diagnostic.js";
import { type Problem, problemsOf, Refusal } from "./diagnostics/problem.js";
import { sortReports, toReports } from "./diagnostics/reports.js";
import { AgentFolder, type Watched } from "./discover/agent-folder.js";
import { discover } from "./discover/discover.js";
import { checkLayout, requireAgentFolder } from "./discover/layout.js";
import { withScopes } from "./read/read.js";
import type { ParsedFile } from "./read/typescript/scope.js";
import { type RoutinesOptions, resolveSettings, type Settings } from "./settings.js";
import { scanUnusedValues } from "./validate/validate.js";

export interface Compilation {
  settings: Settings;
  /** Absent if any report is an error. */
  manifest: Manifest | undefined;
  reports: Report[];
  watched: Watched;
}

/** With fewer, the first thread is nearly done by the time that a second has started. */
const SECOND_THREAD_FILES = 3000;

/** Compiles one project any number of times, reading only what changed since the last. */
export class Compiler {
  readonly #options: RoutinesOptions;
  readonly #json: JsonMemo = new WeakMap();
  #memory = { settings: "", compiled: new Map<string, Compiled>(), parsed: new Map<string, ParsedFile>() };

  constructor(options: RoutinesOptions = {}) {
    this.#options = options;
  }

  async compile(cwd = process.cwd()): Promise<Compilation> {
    const { settings, problems } = resolveSettings(this.#options, cwd);
    const folder = new AgentFolder(settings.root, settings.agentDir);
    const { watched } = folder;
    const packageFile = join(settings.root, "package.json");
    if (existsSync(packageFile)) watched.files.add(packageFile);
    if (this.#memory.settings !== JSON.stringify(settings)) {
      this.#memory = { settings: JSON.stringify(settings), compiled: new Map(), parsed: new Map() };
    }
    try {
      if (problems.length > 0) throw new Refusal(...problems);
      requireAgentFolder(folder, settings.root);
      return { settings, watched, ...(await this.#compileFolder(folder, settings)) };
    } catch (error) {
      return { settings, watched, manifest: undefined, reports: await toReports(problemsOf(error)) };
    }
  }

  async #compileFolder(folder: AgentFolder, settings: Settings): Promise<Pick<Compilation, "manifest" | "reports">> {
    const memory = this.#memory;
    const project = projectOf(folder, settings);
    const { environment } = project;
    const { files, problems } = discover(folder);
    const layoutReports = await toReports(problems.concat(await layoutProblems(folder)));
    const isFirst = memory.compiled.size === 0;
    const earlier = memory.compiled;
    const stopSecondThread =
      isFirst && files.length >= SECOND_THREAD_FILES
        ? (await import("./second-thread/start.js")).startSecondThread({ settings, files }, earlier)
        : undefined;
    const { compiled, reports: fileReports } = await withScopes(folder, memory.parsed, (scopes) =>
      compileFiles(files, { ...project, scopes, earlier }),
    ).finally(stopSecondThread);
    if (environment && compiled.size === files.length) {
      const used = new Set([...compiled.values()].flatMap(({ values }) => values));
      fileReports.push(...(await toReports(await scanUnusedValues(environment, used))));
    }
    // A first compile is most often the only one, and the memo would double its memory.
    const memo = isFirst ? undefined : this.#json;
    memory.compiled = compiled;
    const reports = sortReports(layoutReports.concat(fileReports));
    if (reports.some(isError)) return { manifest: undefined, reports };
    const sources = new Map<string, string>();
    for (const entry of compiled.values())
      for (const { path, digest } of [entry, ...entry.imports, ...entry.included]) sources.set(path, digest);
    const routines = [...compiled.values()].map(({ routine }) => routine);
    return { manifest: createManifest(settings, routines, sources, memo), reports };
  }
}

async function layoutProblems(folder: AgentFolder): Promise<Problem[]> {
  const problems = checkLayout(folder);
  const schedules = problems.find(({ code }) => code === "schedules-folder");
  if (!schedules) return problems;
  // To advise migrating is no help with a file that cannot move, so each of those gives its reason.
  const { moves, problems: reasons } = await (await import("./edit/plan-migration.js")).planMigration(folder);
  if (moves.length === 0 && reasons.length > 0)
    schedules.hint = "What is left here cannot move as it is. Mend or remove each file, as its own error says.";
  return problems.concat(reasons);
}
