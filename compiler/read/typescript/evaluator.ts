import { LIMITS } from "../../../runtime/base/limits.js";
import { type Place, placeIn, type Span } from "../../diagnostics/problem.js";
import { isNamedSecret, type SecretTrail } from "../../scan/constants.js";
import { valueOfName } from "./bindings.js";
import type { ImportedFile } from "./imports.js";
import type { Expression, ExpressionOf, Primitive } from "./module.js";
import { constantOf, importOf, isFreeze } from "./names.js";
import { refuseDepth } from "./parser.js";
import { gather, refuseEntry, refuseImportedTable, refuseSize, refuseUnknowable } from "./refusals.js";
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
        return isFreeze(this.#scope, node.callee)
          ? this.fold(node.argument, depth + 1)
          : this.#unfoldable(node, "This call");
      case "unsupported":
        return this.#unfoldable(node, node.what);
    }
  }

  /** An entry of a table: an object or array of this file, which holds no code that could change it. */
  async #member(node: ExpressionOf<"member">, depth: number): Promise<Value> {
    const exported = importOf(this.#scope, node);
    if (exported) return this.#name(node, exported.name, depth);
    let root = node.subject;
    while (root.kind === "member") root = root.subject;
    if (root.kind === "name" && !constantOf(this.#scope, root)) {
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

  async #name(node: Expression, label: string, depth: number): Promise<Value> {
    const compute = async (scope: Scope, expression: Expression): Promise<Folded> => {
      const inner = new Evaluator(this.#scopes, scope);
      const value = await inner.fold(expression, depth);
      return { value, height: inner.#deepest - depth, imports: inner.imports, secrets: inner.secrets };
    };
    const bound = await valueOfName({ scopes: this.#scopes, scope: this.#scope, node, label, compute });
    this.#reach(depth + bound.height, node);
    if (bound.name !== label) this.#noteIfSecret(bound.name, bound.value);
    this.#noteIfSecret(label, bound.value);
    if (bound.secrets.length > 0) this.secrets.push(bound.secrets);
    for (const file of bound.imports) this.imports.add(file);
    return bound.value;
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
