import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { systemCode } from "../../runtime/base/errors.js";
import { type Problem, Refusal } from "../diagnostics/problem.js";
import { readSource, type Source, unreadable, versionOf } from "./source.js";

/** What a watcher must watch to know that a compile is out of date. A folder may not exist yet. */
export interface Watched {
  files: Set<string>;
  folders: Set<string>;
}

/** One compile's view of the agent folder. Paths are under it, with `/`. It notes all that it looks at. */
export class AgentFolder {
  readonly watched: Watched = { files: new Set(), folders: new Set() };
  readonly #absolute: string;
  readonly #agentDir: string;
  readonly #listings = new Map<string, Map<string, Dirent>>();
  readonly #versions = new Map<string, string | undefined>();

  constructor(root: string, agentDir: string) {
    this.#absolute = join(root, agentDir);
    this.#agentDir = agentDir;
  }

  absolute(path: string): string {
    return path === "." ? this.#absolute : this.#absolute + sep + path.replaceAll("/", sep);
  }

  /** The path from the project root, as diagnostics give it. */
  file(path: string): string {
    return this.#agentDir === "." || path === "." ? posix.join(this.#agentDir, path) : `${this.#agentDir}/${path}`;
  }

  /** A folder's entries by exact name, so that a file system that ignores case gives the same result as others. */
  list(path: string): Map<string, Dirent> {
    let entries = this.#listings.get(path);
    if (!entries) {
      this.watched.folders.add(this.absolute(path));
      try {
        entries = new Map(
          readdirSync(this.absolute(path), { withFileTypes: true }).map((entry) => [entry.name, entry]),
        );
      } catch (error) {
        if (systemCode(error) !== "ENOENT") throw unreadable(this.file(path), error);
        entries = new Map();
      }
      this.#listings.set(path, entries);
    }
    return entries;
  }

  /** Whether a file is at exactly this path. Throws a `Refusal` if a symlink is on the way. */
  hasFile(path: string): boolean {
    let parent = ".";
    for (const name of path.split("/")) {
      const entry = this.list(parent).get(name);
      parent = posix.join(parent, name);
      if (entry?.isSymbolicLink()) throw new Refusal(this.symlinkProblem(parent));
      if (!entry?.isDirectory()) return parent === path && Boolean(entry?.isFile());
    }
    return false;
  }

  read(path: string): Source {
    const absolute = this.absolute(path);
    this.watched.files.add(absolute);
    return readSource(absolute, path, this.file(path));
  }

  /** Whether a file is still as it was when it was read. */
  isCurrent({ path, version }: Pick<Source, "path" | "version">): boolean {
    if (!this.#versions.has(path)) {
      const absolute = this.absolute(path);
      this.watched.files.add(absolute);
      try {
        this.#versions.set(path, versionOf(lstatSync(absolute)));
      } catch {
        // Reading it again will say what is wrong.
        return false;
      }
    }
    return this.#versions.get(path) === version;
  }

  symlinkProblem(path: string): Problem {
    const message = "This is a symlink. A routine must come from files that are in the repository themselves.";
    return { code: "symlink", message, hint: "Replace the link with the file or folder.", at: this.file(path) };
  }
}
