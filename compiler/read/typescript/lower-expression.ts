import type * as ast from "oxc-parser";
import type { Expression, Property } from "./module.js";

const DESCRIPTIONS: Record<string, string> = {
  ArrowFunctionExpression: "A function",
  AwaitExpression: "An await",
  CallExpression: "This call",
  ConditionalExpression: "A condition",
  FunctionExpression: "A function",
  LogicalExpression: "A choice between values",
  SpreadElement: "A spread",
  TaggedTemplateExpression: "A tagged template",
};

/** Keeps what can fold, drops type syntax, and marks the rest as unsupported. */
export function lowerExpression(node: ast.Expression | ast.SpreadElement): Expression {
  const { start, end } = node;
  switch (node.type) {
    case "ParenthesizedExpression":
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
      return lowerExpression(node.expression);
    case "Literal": {
      const { value } = node;
      if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") break;
      return { kind: "literal", value, start, end };
    }
    case "UnaryExpression": {
      const { operator, argument } = node;
      if (operator !== "-" || argument.type !== "Literal" || typeof argument.value !== "number") break;
      return { kind: "literal", value: -argument.value, start, end };
    }
    case "TemplateLiteral": {
      const texts = node.quasis.map(({ value }) => value.cooked as string);
      return { kind: "template", texts, parts: node.expressions.map(lowerExpression), start, end };
    }
    case "BinaryExpression":
      if (node.operator !== "+") break;
      return { kind: "add", left: lowerExpression(node.left), right: lowerExpression(node.right), start, end };
    case "ArrayExpression":
      if (node.elements.includes(null)) return { kind: "unsupported", what: "An array with a hole", start, end };
      return { kind: "array", items: (node.elements as ast.Expression[]).map(lowerExpression), start, end };
    case "ObjectExpression":
      return lowerObject(node);
    case "Identifier":
      return { kind: "name", name: node.name, start, end };
    case "MemberExpression":
      return { kind: "member", subject: lowerExpression(node.object), key: lowerKey(node), start, end };
    case "CallExpression":
      return lowerCall(node) ?? unsupported(node);
  }
  return unsupported(node);
}

function unsupported({ type, start, end }: ast.Span & { type: string }): Expression {
  return { kind: "unsupported", what: DESCRIPTIONS[type] ?? "This expression", start, end };
}

function lowerKey({ computed, property }: ast.MemberExpression): Expression {
  if (computed) return lowerExpression(property as ast.Expression);
  const { start, end } = property;
  return property.type === "Identifier" ? { kind: "literal", value: property.name, start, end } : unsupported(property);
}

function lowerCall({ callee, arguments: args, start, end }: ast.CallExpression): Expression | undefined {
  if (args.length > 1) return undefined;
  const argument = args[0] && lowerExpression(args[0]);
  const method = callee.type === "MemberExpression" && !callee.computed ? callee : undefined;
  if (method?.property.name === "trim" && !argument) {
    return { kind: "trim", subject: lowerExpression(method.object), start, end };
  }
  if (method?.property.name === "join") {
    return { kind: "join", subject: lowerExpression(method.object), separator: argument, start, end };
  }
  return argument && { kind: "call", callee: lowerExpression(callee), argument, start, end };
}

function lowerObject(node: ast.ObjectExpression): Expression {
  const properties = new Map<string, Property>();
  for (const property of node.properties) {
    if (property.type === "SpreadElement") return unsupported(property);
    const { start, end } = property.key;
    const literal = property.key.type === "Literal" ? String(property.key.value) : undefined;
    const key = property.key.type === "Identifier" && !property.computed ? property.key.name : literal;
    if (key === undefined) return { kind: "unsupported", what: "A computed key", start, end };
    if (key === "__proto__") return { kind: "unsupported", what: "A prototype", start, end };
    if (properties.has(key)) return { kind: "unsupported", what: "A key that is given twice", start, end };
    properties.set(key, {
      key,
      keySpan: { start, end },
      shorthand: property.shorthand,
      value: lowerExpression(property.value),
    });
  }
  return { kind: "object", properties: [...properties.values()], start: node.start, end: node.end };
}
