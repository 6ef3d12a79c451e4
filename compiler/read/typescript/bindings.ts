// Finds the value behind a name, in its own file or through imports.
import { type Place, placeIn, problemsOf, Refusal } from "../../diagnostics/problem.js";
import type { ImportedFile } from "./imports.js";
import type { Expression, Import } from "./module.js";
import { constantOf, importOf } from "./names.js";
import { refuseCycle, refuseMutable, refuseUnknowable } from "./refusals.js";
import type { Folded, Scope, Scopes } from "./scope.js";

/** Computes the expression of a constant that `scope` declares. */
type Compute = (scope: Scope, expression: Expression) => Promise<Folded>;

/** One use of a name. */
interface Use {
  scopes: Scopes;
  scope: Scope;
  node: Expression;
  /** The name as it is written there. */
  label: string;
  compute: Compute;
}

interface Bound extends Folded {
  /** The name under which it is declared. */
  name: string;
}

export async function valueOfName(use: Use): Promise<Bound> {
  const { scope, node, label, compute } = use;
  const at = placeIn(scope.source, node);
  const edge = importOf(scope, node);
  if (!edge && !(node.kind === "name" && constantOf(scope, node)))
    refuseUnknowable(at, `${label}, which is not a const of this file,`);
  const bound = edge ? await imported(use, edge, at) : await declared(scope, label, at, compute);
  if ((edge || scope.imported) && typeof bound.value === "object") refuseMutable(at, label);
  return bound;
}

async function imported({ scopes, scope: importer, label, compute }: Use, edge: Import, at: Place): Promise<Bound> {
  const route = new Set<ImportedFile>();
  try {
    const { scope, name } = await scopes.follow(importer, edge, route, at);
    if (!scope.module.constants.has(name))
      refuseUnknowable(at, `${label}, which is not a const in ${scope.source.path},`);
    const bound = await declared(scope, name, at, compute);
    if ([scope.source, ...bound.imports].some(({ path }) => path === importer.source.path)) refuseCycle(at);
    return { ...bound, imports: new Set([...route, ...bound.imports]) };
  } catch (error) {
    // The fault is reported where it is, and the routine that it stops is named too.
    const problems = problemsOf(error);
    const fault = problems[0]?.at as Place | string;
    if (importer.imported || (typeof fault !== "string" && fault.source === importer.source)) throw error;
    const message = `${label} cannot be read, because of an error in ${typeof fault === "string" ? fault : fault.source.file}.`;
    throw new Refusal(...problems, { code: "import-unreadable", message, hint: "Mend that first.", at });
  }
}

/** Each constant is computed once, so constants that refer to one another many times stay cheap. */
async function declared(scope: Scope, name: string, at: Place, compute: Compute): Promise<Bound> {
  if (scope.folded.has(name)) return { ...(scope.folded.get(name) ?? refuseCycle(at)), name };
  scope.folded.set(name, undefined);
  try {
    const folded = await compute(scope, scope.module.constants.get(name)?.value as Expression);
    scope.folded.set(name, folded);
    return { ...folded, name };
  } catch (error) {
    scope.folded.delete(name);
    throw error;
  }
}
