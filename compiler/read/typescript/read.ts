import { PROBLEMS_PER_FILE, type Problem, placeIn, problemsOf, Refusal, type Span } from "../../diagnostics/problem.js";
import { namesOn } from "../../scan/constants.js";
import { isField } from "../../validate/fields.js";
import { type Draft, UNREAD } from "../draft.js";
import { findDefinition, ROUTINE_FORM } from "./definition.js";
import { Evaluator } from "./evaluator.js";
import type { Expression } from "./module.js";
import type { Scope, Scopes } from "./scope.js";

/** Reads a TypeScript or JavaScript routine without running it. */
export async function readTypeScript(scope: Scope, scopes: Scopes): Promise<Draft> {
  const { source } = scope;
  const evaluator = new Evaluator(scopes, scope);
  const problems = otherCode(scope);
  const attempt = (node: Expression): Promise<unknown> =>
    evaluator.fold(node).catch((error) => {
      problems.push(...problemsOf(error));
      return UNREAD;
    });
  let definition: ReturnType<typeof findDefinition>;
  try {
    definition = findDefinition(scope, ROUTINE_FORM);
  } catch (error) {
    throw new Refusal(...problemsOf(error), ...problems);
  }
  const { object, carriers } = definition;
  const fields = new Map<string, unknown>();
  for (const { key, value } of object.properties) fields.set(key, isField(key) ? await attempt(value) : UNREAD);
  const secrets = namesOn(evaluator.secrets);
  // An unused const must fold too, or it could be the call that changes an array.
  for (const [name, { value }] of scope.module.constants) {
    if (carriers.has(name) || scope.folded.has(name)) continue;
    if (problems.length >= PROBLEMS_PER_FILE) break;
    await attempt(value);
  }
  const placeOf: Draft["placeOf"] = (path, part) => placeIn(source, spanOf(object, path, part));
  return {
    source,
    fields,
    imports: evaluator.imports,
    secrets,
    problems,
    placeOf,
    placeInPrompt(_prompt, _offset, found) {
      const field = placeOf(["prompt"]);
      const start = [source.text.indexOf(found, field.start), source.text.indexOf(found)].find((index) => index >= 0);
      return start === undefined ? field : placeIn(source, { start, end: start + found.length });
    },
  };
}

function otherCode({ source, module }: Scope): Problem[] {
  return module.otherCode.map((span) => ({
    code: "statement",
    message: "A routine file holds only imports, types and consts. This would never run.",
    hint: "Remove it, or write its result as a const.",
    at: placeIn(source, span),
  }));
}

function spanOf(node: Expression, [name, ...rest]: string[], part?: "key"): Span {
  if (node.kind === "array") return node.items[Number(name)] ?? node;
  const property = node.kind === "object" ? node.properties.find(({ key }) => key === name) : undefined;
  if (!property) return node;
  return part === "key" && rest.length === 0 ? property.keySpan : spanOf(property.value, rest, part);
}
