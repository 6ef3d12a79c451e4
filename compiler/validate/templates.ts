// Warns of template syntax that nothing fills in, so that the model would get it as it stands.
import type { Problem } from "../diagnostics/problem.js";
import { VALUE_REFERENCE } from "../environments.js";
import { firstOutsideCode } from "../read/markdown/code.js";
import type { Passage } from "../read/passage.js";

/** Mustache, Handlebars, Jinja, Liquid and Go. It leaves out the doubled braces of escaped JSON. */
const FOREIGN = /\{\{(?![^\S\n]{0,20}["'}])[^{}\n]{1,250}\}\}|\{%-?[^\S\n]{0,20}[a-z][^%\n]{0,200}%\}/;
/** A reference to a value that lacks a brace, or that an editor wrapped. */
const MISTYPED = /\{\s{0,20}vars\.[\w-]{1,200}\s{0,20}\}/;
const TEMPLATE = new RegExp(`${FOREIGN.source}|${MISTYPED.source}`, "g");
const IS_REFERENCE = new RegExp(`^${VALUE_REFERENCE.source}$`);
const AS_TEXT = "If it is meant as text, put it in backticks.";

const known = new WeakMap<Passage, Problem[]>();

/** At most one for a passage, however many routines share it. `isFilled` says that its `{{vars.name}}` take values. */
export function templateWarnings(passage: Passage, isFilled: boolean): Problem[] {
  if (!passage.text.includes("{")) return [];
  const warnings = known.get(passage) ?? findTemplate(passage, isFilled);
  known.set(passage, warnings);
  return warnings;
}

function findTemplate({ text, originOf }: Passage, isFilled: boolean): Problem[] {
  const matches = [...text.matchAll(TEMPLATE)].filter(([found]) => !(isFilled && IS_REFERENCE.test(found)));
  const match =
    matches.length > 0 &&
    matches[
      firstOutsideCode(
        text,
        matches.map(({ index }) => index),
      )
    ];
  if (!match) return [];
  const { subject, at } = originOf(match.index, match[0]);
  const message = `${subject} holds a template that nothing fills in, so it stays as it is written.`;
  return [{ severity: "warning", code: "unfilled-template", message, hint: `${adviceOn(match[0])} ${AS_TEXT}`, at }];
}

function adviceOn(template: string): string {
  if (IS_REFERENCE.test(template))
    return 'Values come from the setting "environments", and go only into prompts and included files.';
  if (MISTYPED.test(template)) return "Write a value as {{vars.name}}, on one line, with two braces on each side.";
  if (/^..[\s#-]*(?:>|(?:import|include|render|partial|template)\b)/i.test(template))
    return "To add a shared file, name it in the routine's include field.";
  if (/(?<![a-z])(?:date|today|now|time|timestamp|scheduled_at)(?![a-z])/i.test(template))
    return 'Each run is told its date and time, so write "today".';
  return 'For a value that differs between deployments, write {{vars.name}} and give it in the setting "environments".';
}
