import { type Problem, problemsOf } from "../diagnostics/problem.js";
import type { AgentFolder } from "../discover/agent-folder.js";
import type { Source } from "../discover/source.js";
import type { Draft } from "./draft.js";
import { readMarkdown } from "./markdown/read.js";
import { readTypeScript } from "./typescript/read.js";
import { type ParsedFile, Scopes } from "./typescript/scope.js";

export function isMarkdown(path: string): boolean {
  return /\.md$/i.test(path);
}

/** Lends `work` what reading TypeScript needs. `parsed` holds imported files from earlier compiles. */
export async function withScopes<T>(
  folder: AgentFolder,
  parsed: Map<string, ParsedFile>,
  work: (scopes: Scopes) => Promise<T>,
): Promise<T> {
  const scopes = new Scopes(folder, parsed);
  try {
    return await work(scopes);
  } finally {
    scopes.close();
  }
}

/** Reads routines of either form. One that cannot be read adds to `problems` and has no draft. */
export async function readDrafts(sources: Source[], scopes: Scopes, problems: Problem[]): Promise<Draft[]> {
  const drafts: Draft[] = [];
  for (const source of sources) {
    try {
      drafts.push(
        isMarkdown(source.path) ? readMarkdown(source) : await readTypeScript(await scopes.open(source), scopes),
      );
    } catch (error) {
      problems.push(...problemsOf(error));
    }
  }
  return drafts;
}
