import { type Node, parseSync } from "oxc-parser";
import { LIMITS } from "../../../runtime/base/limits.js";
import type { Span } from "../../diagnostics/problem.js";
import { lowerModule } from "./lower-module.js";
import type { Parsed } from "./module.js";

export interface ParseRequest {
  lang: "ts" | "js";
  text: string;
}

/** `defineRoutine({ … })` around a field is not the author's nesting. */
const DEPTH_LIMIT = LIMITS.expressionDepth + 2;
const LEVEL =
  /(?:Expression|Statement|Pattern|Type|TypeReference|TypeLiteral|TypeOperator|TypeAssertion|TemplateLiteral|ModuleBlock)$/;

/** Can crash the process on deeply nested text: call it through `Parser`. */
export function parseModule({ lang, text }: ParseRequest, checkDepth: boolean): Parsed {
  // For files this small, handing the work to another thread costs more than doing it.
  const result = parseSync(`routine.${lang}`, text, { lang, sourceType: "module", showSemanticErrors: true });
  const error = result.errors.find(({ severity }) => severity === "Error");
  if (error) {
    const { start = 0, end = 0 } = error.labels.at(-1) ?? {};
    return { syntaxError: { message: error.message, start, end } };
  }
  const { program } = result;
  const tooDeep = checkDepth && findTooDeep(program);
  return tooDeep ? { tooDeep } : { module: lowerModule(program) };
}

function findTooDeep(program: Node): Span | undefined {
  const pending: [node: object, depth: number][] = [[program, 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const node = next[0] as Node;
    // `.trim()` is one level, not a call and a member.
    const isMethodCall = node.type === "CallExpression" && node.callee.type === "MemberExpression";
    const depth = next[1] + Number(LEVEL.test(node.type) && !isMethodCall);
    if (depth > DEPTH_LIMIT) return { start: node.start, end: node.end };
    for (const child of Object.values(node)) if (child && typeof child === "object") pending.push([child, depth]);
  }
  return undefined;
}
