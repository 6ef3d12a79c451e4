import { existsSync } from "node:fs";
import { join } from "node:path";
import type { JsonMemo } from "../runtime/model/digest.js";
import { createManifest, type Manifest } from "../runtime/model/manifest.js";
import { type Compiled, compileFiles } from "./compile-files.js";
import { isError, type Report } from "./diagnostics/diagnostic.js";
import { problemsOf, Refusal } from "./diagnostics/problem.js";
import { sortReports, toReports } from "./diagnostics/reports.js";
import { AgentFolder, type Watched } from "./discover/agent-folder.js";
import { discover } from "./discover/discover.js";
import { checkLayout, requireAgentFolder } from "./discover/layout.js";
import { withScopes } from "./read/read.js";
import type { ParsedFile } from "./read/typescript/scope.js";
import { type RoutinesOptions, resolveSettings, type Settings } from "./settings.js";

export interface Compilation {
  settings: Settings;
  /** Absent if any report is an error. */
  manifest: Manifest | undefined;
  reports: Report[];
  watched: Watched;
}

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
    const { files, problems } = discover(folder);
    const layoutReports = await toReports(problems.concat(checkLayout(folder)));
    const { compiled, reports: fileReports } = await withScopes(folder, memory.parsed, (scopes) =>
      compileFiles(files, { folder, scopes, agentId: settings.agentId, earlier: memory.compiled }),
    );
    // A first compile is most often the only one, and the memo would double its memory.
    const memo = memory.compiled.size > 0 ? this.#json : undefined;
    memory.compiled = compiled;
    const reports = sortReports(layoutReports.concat(fileReports));
    if (reports.some(isError)) return { manifest: undefined, reports };
    const sources = new Map<string, string>();
    for (const entry of compiled.values())
      for (const { path, digest } of [entry, ...entry.imports]) sources.set(path, digest);
    const routines = [...compiled.values()].map(({ routine }) => routine);
    return { manifest: createManifest(settings, routines, sources, memo), reports };
  }
}
