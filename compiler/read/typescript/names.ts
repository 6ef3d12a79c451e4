// What a name in a file refers to. Nothing here computes a value.
import { placeIn, refuse } from "../../diagnostics/problem.js";
import type { Expression, ExpressionOf, Import } from "./module.js";
import type { Scope } from "./scope.js";

/** The constant that a name stands for, if Node could read it there. */
export function constantOf({ source, module }: Scope, node: ExpressionOf<"name">): Expression | undefined {
  const constant = module.constants.get(node.name);
  if (constant && constant.end > node.start) {
    const message = `${node.name} is used before its declaration.`;
    refuse(placeIn(source, node), "constant-order", message, "Move its const above this line.");
  }
  return constant?.value;
}

/** What an imported name stands for: `name`, or `namespace.member`. */
export function importOf({ module }: Scope, node: Expression): Import | undefined {
  const named = node.kind === "member" ? node.subject : node;
  const edge = named.kind === "name" ? module.imports.get(named.name) : undefined;
  if (node.kind !== "member") return edge?.name === "*" ? undefined : edge;
  return edge?.name === "*" && node.key.kind === "literal" ? { ...edge, name: String(node.key.value) } : undefined;
}

/** An imported file may declare an `Object` of its own in ways that are not tracked. */
export function isFreeze({ imported, module }: Scope, callee: Expression): boolean {
  if (callee.kind !== "member" || imported || module.constants.has("Object") || module.imports.has("Object"))
    return false;
  const { subject, key } = callee;
  return subject.kind === "name" && subject.name === "Object" && key.kind === "literal" && key.value === "freeze";
}
