import { LIMITS } from "../../../runtime/base/limits.js";
import { type Place, placeIn, refuse } from "../../diagnostics/problem.js";
import type { AgentFolder } from "../../discover/agent-folder.js";
import type { Source } from "../../discover/source.js";
import type { SecretTrail } from "../../scan/constants.js";
import { type ImportedFile, isRelative, resolveImport } from "./imports.js";
import type { Import, Module, Primitive } from "./module.js";
import { Parser, refuseDepth } from "./parser.js";

export type Value = Primitive | Value[] | { [key: string]: Value };

/** A value with what it took to compute. */
export interface Folded {
  value: Value;
  /** The levels of nesting and of names below it. */
  height: number;
  imports: Set<ImportedFile>;
  secrets: SecretTrail;
}

export interface ParsedFile {
  source: Source;
  module: Module;
}

/** A file while its constants fold. */
export interface Scope extends ParsedFile {
  /** An imported file may hold code that changes an array or object, so only its primitives can be trusted. */
  imported: boolean;
  /** `undefined` while a constant is being folded. */
  folded: Map<string, Folded | undefined>;
  /** How many more characters `.trim()` and `.join()` may copy. */
  budget: number;
}

function createScope(file: ParsedFile, imported: boolean): Scope {
  return {
    ...file,
    imported,
    folded: new Map(),
    budget: LIMITS.sourceBytes + 8 * file.source.text.length,
  };
}

interface Binding {
  scope: Scope;
  name: string;
}

/** The imported files of one compile. */
export class Scopes {
  readonly #folder: AgentFolder;
  readonly #parser = new Parser();
  readonly #earlier: Map<string, ParsedFile>;
  readonly #byPath = new Map<string, Promise<Scope>>();
  readonly #byTarget = new Map<string, ImportedFile>();

  constructor(folder: AgentFolder, earlier: Map<string, ParsedFile>) {
    this.#folder = folder;
    this.#earlier = earlier;
  }

  async open(source: Source): Promise<Scope> {
    return createScope({ source, module: await this.#parser.parse(source) }, false);
  }

  close(): void {
    this.#parser.close();
  }

  /** Follows an import, through any re-exports, to the declaration. Adds each file on the way to `imports`. */
  async follow(from: Scope, edge: Import, imports: Set<ImportedFile>, at: Place): Promise<Binding> {
    const found: Binding[] = [];
    const seen = new Set<string>();
    const pending: [Scope, Import, depth: number][] = [[from, edge, 0]];
    for (const [importer, link, depth] of pending) {
      if (depth > LIMITS.expressionDepth) refuseDepth(at);
      const scope = await this.#load(importer, link, imports);
      if (seen.size === seen.add(`${link.name}\n${scope.source.path}`).size) continue;
      const { exports, imports: locals, starExports } = scope.module;
      const exported = exports.get(link.name);
      const onward = typeof exported === "string" ? locals.get(exported) : exported;
      if (onward) pending.push([scope, onward, depth + 1]);
      else if (typeof exported === "string") found.push({ scope, name: exported });
      else if (link.name !== "default") {
        for (const star of starExports)
          if (isRelative(star.from)) pending.push([scope, { ...star, name: link.name }, depth + 1]);
      }
    }
    const [binding] = found;
    if (!binding) {
      refuse(
        at,
        "import-missing",
        `"${edge.from}" has no constant exported as ${edge.name}.`,
        "Export it with export const, and import it by name.",
      );
    }
    if (found.some(({ scope, name }) => scope !== binding.scope || name !== binding.name)) {
      refuse(
        at,
        "import-ambiguous",
        `"${edge.from}" exports ${edge.name} from two files.`,
        "Import it from the one that you mean.",
      );
    }
    return binding;
  }

  async #load(importer: Scope, link: Import, imports: Set<ImportedFile>): Promise<Scope> {
    const { target, path } = resolveImport(this.#folder, link.from, placeIn(importer.source, link));
    if (!this.#byPath.has(path)) this.#byPath.set(path, this.#parse(path));
    const scope = await (this.#byPath.get(path) as Promise<Scope>);
    const { digest, version } = scope.source;
    if (!this.#byTarget.has(target)) this.#byTarget.set(target, { target, path, digest, version });
    imports.add(this.#byTarget.get(target) as ImportedFile);
    return scope;
  }

  async #parse(path: string): Promise<Scope> {
    let file = this.#earlier.get(path);
    if (!file || !this.#folder.isCurrent(file.source)) {
      const source = this.#folder.read(path);
      file = { source, module: await this.#parser.parse(source) };
    }
    this.#earlier.set(path, file);
    return createScope(file, true);
  }
}
