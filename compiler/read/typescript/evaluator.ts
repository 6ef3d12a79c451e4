import { LIMITS } from "../../../runtime/base/limits.js";
import { type Place, placeIn, problemsOf, Refusal, refuse, type Span } from "../../diagnostics/problem.js";
import { isNamedSecret, type SecretTrail } from "../../scan/constants.js";
import type { ImportedFile } from "./imports.js";
import type { Expression, ExpressionOf, Import, Primitive } from "./module.js";
import { refuseDepth } from "./parser.js";
import {
  gather,
  refuseCycle,
  refuseEntry,
  refuseImportedTable,
  refuseMutable,
  refuseSize,
  refuseUnknowable,
} from "./refusals.js";
import type { Folded, Scope, Scopes, Value } from "./scope.js";

/** Computes expressions of one file as Node would, or refuses. It notes what its values took to compute. */
export class Evaluator {
  readonly imports = new Set<ImportedFile>();
  readonly secrets: SecretTrail = [];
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
        const parts = await gather(node.parts, (part) => this.#primitive(part, depth));
        return parts.reduce<string>(
          (text, part, index) => this.#bounded(`${text}${part}${node.texts[index + 1]}`, node),
          node.texts[0] as string,
        );
      }
      case "add": {
        const sides = await gather([node.left, node.right], (side) => this.#primitive(side, depth));
        // The cast is for the type checker only: JavaScript's own + decides between adding and joining.
        return this.#bounded((sides[0] as string) + sides[1], node);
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
      case "array":
        return gather(node.items, (item) => this.fold(item, depth + 1));
      case "object":
        return Object.fromEntries(
          await gather(node.properties, async ({ key, value }) => [key, await this.fold(value, depth + 1)]),
        );
      case "name":
        return this.#name(node, node.name, depth + 1);
      case "member":
        return this.#member(node, depth + 1);
      case "call":
        return this.#isFreeze(node.callee) ? this.fold(node.argument, depth + 1) : this.#unfoldable(node, "This call");
      case "unsupported":
        return this.#unfoldable(node, node.what);
    }
  }

  /** The constant that a name in this file stands for, if Node could read it there. */
  constant(node: ExpressionOf<"name">): Expression | undefined {
    const constant = this.#scope.module.constants.get(node.name);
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
  importOf(node: Expression): Import | undefined {
    const named = node.kind === "member" ? node.subject : node;
    const edge = named.kind === "name" ? this.#scope.module.imports.get(named.name) : undefined;
    if (node.kind !== "member") return edge?.name === "*" ? undefined : edge;
    return edge?.name === "*" && node.key.kind === "literal" ? { ...edge, name: String(node.key.value) } : undefined;
  }

  /** An entry of a table: an object or array of this file, which holds no code that could change it. */
  async #member(node: ExpressionOf<"member">, depth: number): Promise<Value> {
    const exported = this.importOf(node);
    if (exported) return this.#name(node, exported.name, depth);
    let root = node.subject;
    while (root.kind === "member") root = root.subject;
    if (root.kind === "name" && !this.constant(root)) {
      if (this.#scope.module.imports.has(root.name)) refuseImportedTable(this.#at(node), root.name);
      this.#unfoldable(node, `Reading from ${root.name}`);
    }
    const table = await this.fold(node.subject, depth);
    if (typeof table !== "object") this.#unfoldable(node, "A property of anything but an object or array");
    const key = String(await this.#primitive(node.key, depth - 1));
    if (!Object.hasOwn(table, key)) refuseEntry(this.#at(node.key), key, table);
    const value = (table as Record<string, Value>)[key] as Value;
    this.#noteIfSecret(key, value);
    return value;
  }

  /** An imported file may declare an `Object` of its own in ways that are not tracked. */
  #isFreeze(callee: Expression): boolean {
    const { imported, module } = this.#scope;
    if (callee.kind !== "member" || imported || module.constants.has("Object") || module.imports.has("Object"))
      return false;
    const { subject, key } = callee;
    return subject.kind === "name" && subject.name === "Object" && key.kind === "literal" && key.value === "freeze";
  }

  async #name(node: Expression, label: string, depth: number): Promise<Value> {
    const edge = this.importOf(node);
    if (!edge && !(node.kind === "name" && this.constant(node)))
      this.#unfoldable(node, `${label}, which is not a const of this file,`);
    const folded = edge
      ? await this.#imported(edge, label, node, depth)
      : await this.#declared(this.#scope, label, node, depth);
    if ((edge || this.#scope.imported) && typeof folded.value === "object") refuseMutable(this.#at(node), label);
    this.#reach(depth + folded.height, node);
    this.#noteIfSecret(label, folded.value);
    if (folded.secrets.length > 0) this.secrets.push(folded.secrets);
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
      if (needed.some(({ path }) => path === this.#scope.source.path)) refuseCycle(this.#at(node));
      this.#noteIfSecret(name, folded.value);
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
    if (scope.folded.has(name)) return scope.folded.get(name) ?? refuseCycle(this.#at(node));
    scope.folded.set(name, undefined);
    try {
      const evaluator = new Evaluator(this.#scopes, scope);
      const value = await evaluator.fold(scope.module.constants.get(name)?.value as Expression, depth);
      const folded = {
        value,
        height: evaluator.#deepest - depth,
        imports: evaluator.imports,
        secrets: evaluator.secrets,
      };
      scope.folded.set(name, folded);
      return folded;
    } catch (error) {
      scope.folded.delete(name);
      throw error;
    }
  }

  #noteIfSecret(name: string, value: Value): void {
    if (typeof value === "string" && isNamedSecret(name, value)) this.secrets.push({ name, value });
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
    return text.length > LIMITS.sourceBytes ? refuseSize(this.#at(node)) : text;
  }

  #spend(characters: number, node: Span): void {
    if (characters > Math.min(this.#scope.budget, LIMITS.sourceBytes)) refuseSize(this.#at(node));
    this.#scope.budget -= characters;
  }

  #unfoldable(node: Span, what: string): never {
    refuseUnknowable(this.#at(node), what);
  }

  #at(node: Span): Place {
    return placeIn(this.#scope.source, node);
  }
}
