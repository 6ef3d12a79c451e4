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
  const refused = (error: unknown): undefined => void problems.push(...problemsOf(error));
  // TypeScript is parsed on other threads while the Markdown is read on this one.
  const opening = sources.filter(({ path }) => !isMarkdown(path)).map((source) => scopes.open(source).catch(refused));
  const drafts = readMarkdown(
    sources.filter(({ path }) => isMarkdown(path)),
    problems,
  );
  for (const scope of await Promise.all(opening)) {
    const draft = scope && (await readTypeScript(scope, scopes).catch(refused));
    if (draft) drafts.push(draft);
  }
  return drafts;
}
