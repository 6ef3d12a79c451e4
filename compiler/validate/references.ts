// Warns of a value that is filled in, but amid another tool's syntax, of which a piece would stay in the prompt.
import type { Problem } from "../diagnostics/problem.js";
import { VALUE_REFERENCE } from "../environments.js";
import type { Environment } from "../read/environment.js";
import type { Passage } from "../read/passage.js";

/** At most one for a passage. */
export function referenceWarnings({ text, originOf }: Passage, { values }: Environment): Problem[] {
  for (const { 0: reference, 1: name, index } of text.matchAll(VALUE_REFERENCE)) {
    const value = values.get(name as string)?.text;
    const stray = value === undefined ? undefined : strayAround(text[index - 1], value, text[index + reference.length]);
    if (!stray) continue;
    const { subject, at } = originOf(index, reference);
    const message = `${subject} has ${stray} a value, which stays when the value is filled in.`;
    const hint = "Write just {{vars.name}}. If the rest is meant, make it a part of the value.";
    return [{ severity: "warning", code: "value-doubtful", message, hint, at }];
  }
  return [];
}

function strayAround(before: string | undefined, value: string, after: string | undefined): string | undefined {
  // An amount of dollars is meant, and so is a value that keeps GitHub's `${{ vars.NAME }}` as it is.
  if (before === "$" && !/^(?:\.?\d|\{\{)/.test(value)) return 'a "$" before';
  return before === "{" && after === "}" ? "a third pair of braces around" : undefined;
}
