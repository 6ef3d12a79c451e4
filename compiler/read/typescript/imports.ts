import { posix } from "node:path";
import { type Place, refuse } from "../../diagnostics/problem.js";
import type { AgentFolder } from "../../discover/agent-folder.js";
import type { Source } from "../../discover/source.js";

/** A file that a value came from, and the import that led to it. */
export interface ImportedFile extends Pick<Source, "path" | "digest" | "version"> {
  /** The import's path under the agent folder, before any extension is tried. */
  target: string;
}

const EXTENSIONS = [".ts", ".mts", ".js", ".mjs"];

export function isRelative(specifier: string): boolean {
  return /^\.\.?(?:\/|$)/.test(specifier);
}

/** Finds the one file that a relative import in `at.source` means. */
export function resolveImport(folder: AgentFolder, specifier: string, at: Place): { target: string; path: string } {
  const target = posix.join(posix.dirname(at.source.path), specifier);
  if (!isRelative(specifier) || /^\.\.(?:\/|$)/.test(target)) {
    const hint = `Constants are followed by relative path only, and only inside ${folder.file(".")}/. Move it there, or, for a value that differs between deployments, write {{vars.name}} and use the setting "environments".`;
    refuse(at, "import-outside", `"${specifier}" is not a file in the agent's folder.`, hint);
  }
  const [path, other] = filesFor(folder, target);
  if (path === undefined) {
    const hint = /\.md(?:\?raw)?$/i.test(specifier)
      ? "To add a Markdown file to the prompt, name it in the routine's include field."
      : "Check the path and its case. Only .ts, .mts, .js and .mjs files can be imported.";
    refuse(at, "import-missing", `There is no source file for "${specifier}".`, hint);
  }
  if (other !== undefined) {
    const message = `"${specifier}" could be ${path} or ${other}, and tools differ on which.`;
    refuse(at, "import-ambiguous", message, "Remove or rename one of them.");
  }
  return { target, path };
}

/** Whether the import still leads to the same, unchanged file. Throws a `Refusal` if a symlink is now on the way. */
export function isImportCurrent(folder: AgentFolder, imported: ImportedFile): boolean {
  return filesFor(folder, imported.target).join("\n") === imported.path && folder.isCurrent(imported);
}

function filesFor(folder: AgentFolder, target: string): string[] {
  let candidates = EXTENSIONS.map((extension) => posix.join(target, `index${extension}`));
  if (/\.m?ts$/i.test(target)) candidates = [target];
  else if (/\.m?js$/i.test(target)) candidates = [target.replace(/js$/i, "ts"), target];
  else if (!target.endsWith("/")) {
    const files = EXTENSIONS.map((extension) => target + extension).filter((path) => folder.hasFile(path));
    if (files.length > 0) return files;
  }
  return candidates.filter((path) => folder.hasFile(path));
}
