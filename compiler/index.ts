import type { Manifest } from "../runtime/model/manifest.js";
import { Compiler } from "./compiler.js";
import type { Diagnostic } from "./diagnostics/diagnostic.js";
import type { RoutinesOptions } from "./settings.js";

export type { Routine } from "../runtime/model/manifest.js";
export { writeManifest } from "./emit/write.js";
export type { Diagnostic, Manifest, RoutinesOptions };

export interface CompileResult {
  /** Absent if any diagnostic is an error. */
  manifest?: Manifest;
  diagnostics: Diagnostic[];
}

/** Reads and checks a project's routines. It runs none of them, and writes and prints nothing. */
export async function compileRoutines(options: RoutinesOptions = {}): Promise<CompileResult> {
  const { manifest, reports } = await new Compiler(options).compile();
  return { ...(manifest && { manifest }), diagnostics: reports.map(({ diagnostic }) => diagnostic) };
}
