import type { Draft } from "./draft.js";
import type { AgentFolder } from "./files/agent-folder.js";
import type { Source } from "./files/source.js";
import { readMarkdown } from "./markdown/read.js";
import { readTypeScript } from "./typescript/read.js";
import { type ParsedFile, Scopes } from "./typescript/scope.js";

export function isMarkdown(path: string): boolean {
  return /\.md$/i.test(path);
}

export type Read = (source: Source) => Draft | Promise<Draft>;

/** Lends `work` a reader of both forms of routine. `parsed` holds imported files from earlier compiles. */
export async function withReader<T>(
  folder: AgentFolder,
  parsed: Map<string, ParsedFile>,
  work: (read: Read, scopes: Scopes) => Promise<T>,
): Promise<T> {
  const scopes = new Scopes(folder, parsed);
  try {
    return await work(
      (source) => (isMarkdown(source.path) ? readMarkdown(source) : readTypeScript(source, scopes)),
      scopes,
    );
  } finally {
    scopes.close();
  }
}
