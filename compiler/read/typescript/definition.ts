import { placeIn, refuse, type Span } from "../../diagnostics/problem.js";
import type { Expression, Import } from "./module.js";
import { constantOf, importOf } from "./names.js";
import type { Scope } from "./scope.js";

/** How a file declares its definition. */
export interface Form {
  entry: string;
  define: string;
  promptField: string;
  /** Whether an object without the call counts. */
  bare: boolean;
}

export const ROUTINE_FORM: Form = {
  entry: "@openbot/agent-service-provider/routines",
  define: "defineRoutine",
  promptField: "prompt",
  bare: false,
};
export const EVE_FORM: Form = { entry: "eve/schedules", define: "defineSchedule", promptField: "content", bare: true };

export interface Definition {
  object: Extract<Expression, { kind: "object" }>;
  /** The call, or the bare object. */
  whole: Expression;
  /** The constants that only pass the definition along. */
  carriers: Set<string>;
}

/** Finds the object that a file's default export defines. */
export function findDefinition(scope: Scope, form: Form): Definition {
  const { source, module } = scope;
  const usage = `Write import { ${form.define} } from "${form.entry}", and export default ${form.define}({ cron, ${form.promptField} }).`;
  const exported = module.exports.get("default");
  const carriers = new Set<string>();
  const look = (start: Expression): Expression => {
    let node = start;
    while (node.kind === "name") {
      const next = constantOf(scope, node);
      if (!next) break;
      carriers.add(node.name);
      node = next;
    }
    return node;
  };
  const first = typeof exported === "string" ? module.constants.get(exported)?.value : undefined;
  if (!first) {
    const at: Span = typeof exported === "object" ? exported : { start: 0, end: 0 };
    const hint = `${usage} If this is a helper, start its name with "_".`;
    refuse(
      placeIn(source, at),
      "default-export",
      "This file has no default export of its own, so it defines no routine.",
      hint,
    );
  }
  carriers.add(exported as string);
  const whole = look(first);
  if (whole.kind === "object" && form.bare) return { object: whole, whole, carriers };
  const callee = whole.kind === "call" ? importOf(scope, whole.callee) : undefined;
  if (whole.kind !== "call" || !isDefine(callee, form)) {
    const hint = isDefine(callee, EVE_FORM) ? `This is an Eve schedule. ${usage}` : usage;
    refuse(
      placeIn(source, whole),
      "default-export",
      `The default export is not a call of ${form.define} from ${form.entry}.`,
      hint,
    );
  }
  const object = look(whole.argument);
  if (object.kind !== "object") {
    const what = object.kind === "unsupported" ? object.what : "This";
    refuse(
      placeIn(source, object),
      "not-constant",
      `${what} cannot stand for a routine's fields.`,
      "Write each field once, in one object in this file.",
    );
  }
  return { object, whole, carriers };
}

export function isDefine(edge: Import | undefined, form: Form): boolean {
  return edge?.from === form.entry && edge.name === form.define;
}
