import MagicString from "magic-string";
import { placeIn, Refusal, refuse, type Span } from "../diagnostics/problem.js";
import { UNREAD } from "../read/draft.js";
import { EVE_FORM, findDefinition, isDefine, ROUTINE_FORM } from "../read/typescript/definition.js";
import { Evaluator } from "../read/typescript/evaluator.js";
import type { Property } from "../read/typescript/module.js";
import type { Scope, Scopes } from "../read/typescript/scope.js";

export interface Rewritten {
  text: string;
  /** As Eve would compute them, where the file stands now. */
  cron: unknown;
  prompt: unknown;
}

/** Turns an Eve schedule into a routine by editing only the words that differ. */
export async function rewriteSchedule(scope: Scope, scopes: Scopes): Promise<Rewritten> {
  const { source, module } = scope;
  const evaluator = new Evaluator(scopes, scope);
  const { object, whole } = findDefinition(scope, EVE_FORM);
  const field = (...keys: string[]): Property | undefined => object.properties.find(({ key }) => keys.includes(key));
  const handler = field("run");
  if (handler) {
    const hint = "Give the agent a tool for what the handler does, and write a routine whose prompt uses it.";
    refuse(
      placeIn(source, handler.keySpan),
      "field-from-eve",
      "This schedule has a run handler, and a routine has only a prompt.",
      hint,
    );
  }
  const [cron, content] = [field("cron"), field("content", "markdown")];
  const edit = new MagicString(source.text);
  const rename = ({ start, end }: Span): void => {
    edit.update(start, end, source.text.slice(start, end).replace(/\bdefineSchedule\b/g, ROUTINE_FORM.define));
  };
  if (content)
    edit.update(content.keySpan.start, content.keySpan.end, content.shorthand ? `prompt: ${content.key}` : "prompt");

  if (whole.kind === "call") {
    rename(whole.callee);
  } else {
    const top = /^(?:#!.*\n)?(?:\/\/\s*@ts-.*\n|\/\/\/.*\n)*/.exec(source.text)?.[0].length ?? 0;
    // "as const" is valid on an object only, so it goes inside the call.
    const end = whole.end + (/^\s+as\s+const\b/.exec(source.text.slice(whole.end))?.[0].length ?? 0);
    edit.appendLeft(whole.start, `${ROUTINE_FORM.define}(`).appendLeft(end, ")");
    edit.appendLeft(
      top,
      `import { ${ROUTINE_FORM.define} } from "${ROUTINE_FORM.entry}";\n${/^import\b/.test(source.text.slice(top)) ? "" : "\n"}`,
    );
  }
  for (const edge of module.imports.values()) {
    if (edge.from !== EVE_FORM.entry || !(isDefine(edge, EVE_FORM) || edge.name === "*")) continue;
    edit.update(edge.start + 1, edge.end - 1, ROUTINE_FORM.entry);
    rename(edge.specifier);
  }
  // Eve's type would refuse the new field, so ours takes its place.
  const typed = /\bScheduleDefinition\b/.test(source.text);
  const text = typed ? retype(edit.toString()) : edit.toString();
  const fold = async (property: Property | undefined): Promise<unknown> =>
    property &&
    evaluator.fold(property.value).catch((error) => {
      // Compiling the rewritten file reports this, along with all else that is wrong.
      if (error instanceof Refusal) return UNREAD;
      throw error;
    });
  return { text, cron: await fold(cron), prompt: await fold(content) };
}

/** A plain replacement is safe, because a move is checked to leave the cron and the prompt as they were. */
function retype(text: string): string {
  return text
    .replace(/\bScheduleDefinition\b/g, "RoutineDefinition")
    .replace(/(?<=(?:from\s{0,9}|import\()["'])eve\/schedules(?=["'])/g, ROUTINE_FORM.entry);
}
