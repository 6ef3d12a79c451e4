import type { Dirent } from "node:fs";
import { relative, sep } from "node:path";
import { globSync } from "tinyglobby";
import { LIMITS } from "../../runtime/base/limits.js";
import { type Problem, problemsOf } from "../diagnostics/problem.js";
import type { AgentFolder } from "./agent-folder.js";
import { isIgnored, ROUTINE_EXTENSION, slugProblem } from "./slug.js";

export interface RoutineFile {
  slug: string;
  /** Under the agent folder. */
  path: string;
}

export interface Discovery {
  files: RoutineFile[];
  problems: Problem[];
}

/** Every file under `top` is a routine, ignored by a documented rule, or a problem. */
export function discover(folder: AgentFolder, top = "routines"): Discovery {
  const problems: Problem[] = [];
  const names = listFiles(folder, top, problems).sort();
  if (names.length > LIMITS.routines) {
    const message = `There are ${names.length} files here, past the limit of ${LIMITS.routines} routines.`;
    const hint = "Let one routine work through a list, or share them among agents.";
    return { files: [], problems: [{ code: "too-many-routines", message, hint, at: folder.file(top) }] };
  }
  const files: RoutineFile[] = [];
  const taken = new Map<string, string>();
  for (const name of names) {
    const path = `${top}/${name}`;
    const at = folder.file(path);
    const slug = name.replace(ROUTINE_EXTENSION, "");
    const problem = slug === name ? unknownType(at) : slugProblem(slug, at);
    if (problem) {
      problems.push(problem);
      continue;
    }
    const other = taken.get(slug.toLowerCase());
    if (other) {
      const message = `This file and ${other} have the same slug, as case and extension do not count.`;
      problems.push({ code: "slug-duplicate", message, hint: "Rename or remove one of them.", at });
    } else taken.set(slug.toLowerCase(), path);
    files.push({ slug, path });
  }
  return { files, problems };
}

function unknownType(at: string): Problem {
  return {
    code: "file-type",
    message: "This is not a routine file. Those end in .md, .ts, .mts, .js or .mjs.",
    hint: 'Rename it, move it, or start its name with "_" to have it ignored.',
    at,
  };
}

function listFiles(folder: AgentFolder, top: string, problems: Problem[]): string[] {
  const admit = (entry: Dirent, path: string): boolean => {
    if (isIgnored(entry.name, entry.isDirectory())) return false;
    const problem = entryProblem(folder, entry, path);
    if (problem) problems.push(problem);
    return !problem;
  };
  // tinyglobby would pass over links and unreadable folders in silence, so it sees only what is admitted here.
  const readdirSync = (absolute: string): Dirent[] => {
    const path = relative(folder.absolute("."), absolute).replaceAll(sep, "/");
    try {
      return [...folder.list(path).values()].filter((entry) => admit(entry, `${path}/${entry.name}`));
    } catch (error) {
      problems.push(...problemsOf(error));
      return [];
    }
  };
  folder.watched.folders.add(folder.absolute(top));
  const entry = folder.list(".").get(top);
  if (!entry || !admit(entry, top)) return [];
  if (entry.isFile()) {
    const hint = "Make it a folder, with one file for each routine.";
    problems.push({ code: "routines-folder", message: "This is a file, not a folder.", hint, at: folder.file(top) });
    return [];
  }
  return globSync("**", { cwd: folder.absolute(top), expandDirectories: false, fs: { readdirSync } as never });
}

function entryProblem(folder: AgentFolder, entry: Dirent, path: string): Problem | undefined {
  if (entry.isSymbolicLink()) return folder.symlinkProblem(path);
  // Names that a glob would not match.
  if (/[\p{Cc}\\\u2028\u2029]/u.test(entry.name)) return slugProblem(entry.name, folder.file(path));
  if (entry.isFile()) return undefined;
  if (!entry.isDirectory()) return unknownType(folder.file(path));
  if (path.split("/").length - 1 <= LIMITS.folderDepth) return undefined;
  const message = `This folder is past the limit of ${LIMITS.folderDepth} folders deep.`;
  return { code: "folder-too-deep", message, hint: "Move its routines up.", at: folder.file(path) };
}
