import { formatBytes, LIMITS } from "../../../runtime/base/limits.js";
import { type Place, placeIn, problemsOf, Refusal, refuse, type Span } from "../../diagnostics/problem.js";
import { isNamedSecret } from "../../scan/guesses.js";
import type { ImportedFile } from "./imports.js";
import type { Expression, Import, Name, Primitive } from "./module.js";
import { refuseDepth } from "./parser.js";
import type { Folded, Scope, Scopes, Value } from "./scope.js";

const WHAT_FOLDS =
  "Routine files are read, never run. Write the value with literals, templates, +, .trim(), .join() and consts.";
/** One is enough to fail a build, and each is copied to every file that imports its own. */
const SECRETS_PER_FILE = 64;

/** Computes expressions of one file as Node would, or refuses. It notes the height and the imports of what it folds. */
export class Folder {
  readonly imports = new Set<ImportedFile>();
  #deepest = 0;
  readonly #scopes: Scopes;
  readonly #scope: Scope;

  constructor(scopes: Scopes, scope: Scope) {
    this.#scopes = scopes;
    this.#scope = scope;
  }

  async fold(node: Expression, depth = 0): Promise<Value> {
    this.#reach(depth, node);
    switch (node.kind) {
      case "literal":
        return node.value;
      case "template": {
        let text = node.texts[0] as string;
        for (const [index, part] of node.parts.entries()) {
          text = this.#bounded(`${text}${await this.#primitive(part, depth)}${node.texts[index + 1]}`, node);
        }
        return text;
      }
      case "add": {
        // The cast is for the type checker only: JavaScript's own + decides between adding and joining.
        const left = (await this.#primitive(node.left, depth)) as string;
        return this.#bounded(left + (await this.#primitive(node.right, depth)), node);
      }
      case "trim": {
        const text = await this.fold(node.subject, depth + 1);
        if (typeof text !== "string") this.#unfoldable(node, "Trimming anything but a string");
        this.#spend(text.length, node);
        return text.trim();
      }
      case "join": {
        const items = await this.fold(node.subject, depth + 1);
        if (!Array.isArray(items) || items.some((item) => typeof item === "object")) {
          this.#unfoldable(node, "Joining anything but an array of strings, numbers and booleans");
        }
        const separator = node.separator ? String(await this.#primitive(node.separator, depth)) : ",";
        this.#spend(
          items.reduce<number>((sum, item) => sum + String(item).length + separator.length + 1, 0),
          node,
        );
        return items.join(separator);
      }
      case "array": {
        const items: Value[] = [];
        for (const item of node.items) items.push(await this.fold(item, depth + 1));
        return items;
      }
      case "object": {
        const entries: [string, Value][] = [];
        for (const { key, value } of node.properties) entries.push([key, await this.fold(value, depth + 1)]);
        return Object.fromEntries(entries);
      }
      case "name":
        return this.#name(node, depth + 1);
      case "call":
        return this.#unfoldable(node, "This call");
      case "unsupported":
        return this.#unfoldable(node, node.what);
    }
  }

  /** The constant that a name in this file stands for, if Node could read it there. */
  constant(node: Span & Name): Expression | undefined {
    const constant = node.member === undefined ? this.#scope.module.constants.get(node.name) : undefined;
    if (constant && constant.end > node.start) {
      refuse(
        this.#at(node),
        "constant-order",
        `${node.name} is used before its declaration.`,
        "Move its const above this line.",
      );
    }
    return constant?.value;
  }

  /** What an imported name stands for: `name`, or `namespace.member`. */
  importOf({ name, member }: Name): Import | undefined {
    const edge = this.#scope.module.imports.get(name);
    if (edge?.name === "*") return member === undefined ? undefined : { ...edge, name: member };
    return member === undefined ? edge : undefined;
  }

  async #name(node: Span & Name, depth: number): Promise<Value> {
    const label = node.member === undefined ? node.name : `${node.name}.${node.member}`;
    const edge = this.importOf(node);
    if (!edge && !this.constant(node)) {
      this.#unfoldable(
        node,
        node.member === undefined ? `${label}, which is not a const of this file,` : `Reading ${label}`,
      );
    }
    const folded = edge
      ? await this.#imported(edge, label, node, depth)
      : await this.#declared(this.#scope, node.name, node, depth);
    if ((edge || this.#scope.imported) && typeof folded.value === "object") {
      const message = `${label} is an array or object in an imported file, where other code could change it.`;
      refuse(this.#at(node), "import-mutable", message, "Export a string, number or boolean, built in one expression.");
    }
    this.#reach(depth + folded.height, node);
    this.#noteIfSecret(label, folded.value);
    for (const file of folded.imports) this.imports.add(file);
    return folded.value;
  }

  async #imported(edge: Import, label: string, node: Span, depth: number): Promise<Folded> {
    const route = new Set<ImportedFile>();
    try {
      const { scope, name } = await this.#scopes.follow(this.#scope, edge, route, this.#at(node));
      if (!scope.module.constants.has(name))
        this.#unfoldable(node, `${label}, which is not a const in ${scope.source.path},`);
      const folded = await this.#declared(scope, name, node, depth);
      const imports = new Set([...route, ...folded.imports]);
      const needed = [scope.source, ...folded.imports];
      if (needed.some(({ path }) => path === this.#scope.source.path)) this.#refuseCycle(node);
      this.#noteIfSecret(name, folded.value);
      for (const [value, secret] of scope.secrets) this.#noteIfSecret(secret, value);
      return { ...folded, imports };
    } catch (error) {
      // The fault is reported where it is, and the routine that it stops is named too.
      const problems = problemsOf(error);
      const at = problems[0]?.at as Place | string;
      if (this.#scope.imported || (typeof at !== "string" && at.source === this.#scope.source)) throw error;
      const message = `${label} cannot be read, because of an error in ${typeof at === "string" ? at : at.source.file}.`;
      throw new Refusal(...problems, {
        code: "import-unreadable",
        message,
        hint: "Mend that first.",
        at: this.#at(node),
      });
    }
  }

  /** Each constant is folded once, so constants that refer to one another many times stay cheap. */
  async #declared(scope: Scope, name: string, node: Span, depth: number): Promise<Folded> {
    if (scope.folded.has(name)) return scope.folded.get(name) ?? this.#refuseCycle(node);
    scope.folded.set(name, undefined);
    try {
      const folder = new Folder(this.#scopes, scope);
      const value = await folder.fold(scope.module.constants.get(name)?.value as Expression, depth);
      const folded = { value, height: folder.#deepest - depth, imports: folder.imports };
      scope.folded.set(name, folded);
      return folded;
    } catch (error) {
      scope.folded.delete(name);
      throw error;
    }
  }

  #noteIfSecret(name: string, value: Value): void {
    const { secrets } = this.#scope;
    if (
      typeof value === "string" &&
      secrets.size < SECRETS_PER_FILE &&
      !secrets.has(value) &&
      isNamedSecret(name, value)
    )
      secrets.set(value, name);
  }

  async #primitive(node: Expression, depth: number): Promise<Primitive> {
    const value = await this.fold(node, depth + 1);
    return typeof value === "object" ? this.#unfoldable(node, "An array or object used as text") : value;
  }

  #reach(depth: number, node: Span): void {
    if (depth > LIMITS.expressionDepth) refuseDepth(this.#at(node));
    this.#deepest = Math.max(this.#deepest, depth);
  }

  #bounded(text: string, node: Span): string {
    return text.length > LIMITS.sourceBytes ? this.#refuseSize(node) : text;
  }

  #spend(characters: number, node: Span): void {
    if (characters > Math.min(this.#scope.budget, LIMITS.sourceBytes)) this.#refuseSize(node);
    this.#scope.budget -= characters;
  }

  #refuseSize(node: Span): never {
    const message = `The text built here is past the limit of ${formatBytes(LIMITS.sourceBytes)}.`;
    refuse(this.#at(node), "constant-too-large", message, `A prompt holds at most ${formatBytes(LIMITS.promptBytes)}.`);
  }

  #refuseCycle(node: Span): never {
    const message = "This value depends on its own file through a circle of imports.";
    refuse(this.#at(node), "import-cycle", message, "Move the shared constants to a file that imports neither.");
  }

  #unfoldable(node: Span, what: string): never {
    refuse(
      this.#at(node),
      "not-constant",
      `${what} has no value that can be known without running the file.`,
      WHAT_FOLDS,
    );
  }

  #at(node: Span): Place {
    return placeIn(this.#scope.source, node);
  }
}
