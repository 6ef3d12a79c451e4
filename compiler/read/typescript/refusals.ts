// Why an expression has no value, in the author's terms.
import { formatBytes, LIMITS } from "../../../runtime/base/limits.js";
import { nearest } from "../../../runtime/base/text.js";
import { type Place, PROBLEMS_PER_FILE, type Problem, problemsOf, Refusal, refuse } from "../../diagnostics/problem.js";

const USE_VALUES =
  'Where a prompt differs between deployments, as with process.env, write {{vars.name}} and give its values in the setting "environments".';

export function refuseUnknowable(at: Place, what: string): never {
  const hint = `Routine files are read, never run. Write the value with literals, templates, +, .trim(), .join() and consts. ${USE_VALUES}`;
  refuse(at, "not-constant", `${what} has no value that can be known without running the file.`, hint);
}

export function refuseImportedTable(at: Place, name: string): never {
  const message = `This reads from ${name}, which is imported, so other code could change what it holds.`;
  const hint = `Move the table into this file, or export each value as a const of its own. ${USE_VALUES}`;
  refuse(at, "not-constant", message, hint);
}

export function refuseEntry(at: Place, key: string, table: object): never {
  const meant = Array.isArray(table) ? undefined : nearest(key, Object.keys(table));
  const hint = meant ? `Did you mean "${meant}"?` : "Add it to the table, or read one that is there.";
  refuse(at, "not-constant", `This table has no entry "${key}".`, hint);
}

export function refuseMutable(at: Place, label: string): never {
  const message = `${label} is an array or object in an imported file, where other code could change it.`;
  refuse(at, "import-mutable", message, "Export a string, number or boolean, built in one expression.");
}

export function refuseSize(at: Place): never {
  const message = `The text built here is past the limit of ${formatBytes(LIMITS.sourceBytes)}.`;
  refuse(at, "constant-too-large", message, `A prompt holds at most ${formatBytes(LIMITS.promptBytes)}.`);
}

export function refuseCycle(at: Place): never {
  const message = "This value depends on its own file through a circle of imports.";
  refuse(at, "import-cycle", message, "Move the shared constants to a file that imports neither.");
}

/** Maps items in order. It goes on past a value that cannot be known, so that one run names each of them. */
export async function gather<In, Out>(items: readonly In[], read: (item: In) => Promise<Out>): Promise<Out[]> {
  const results: Out[] = [];
  const problems: Problem[] = [];
  for (const item of items) {
    try {
      results.push(await read(item));
    } catch (error) {
      problems.push(...problemsOf(error));
      if (problems.length >= PROBLEMS_PER_FILE || !problems.every(isAboutOneValue)) break;
    }
  }
  if (problems.length > 0) throw new Refusal(...problems);
  return results;
}

/** Any other fault, such as a limit, would only be met again. */
function isAboutOneValue({ code }: Problem): boolean {
  return code === "not-constant" || code === "import-unreadable" || code === "import-outside";
}
