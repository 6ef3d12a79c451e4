import type { Compilation, Compiler } from "../../compiler/compiler.js";
import { isError } from "../../compiler/diagnostics/diagnostic.js";
import { formatReport } from "../../compiler/diagnostics/format.js";
import { RoutineError } from "../../runtime/base/errors.js";
import type { Manifest } from "../../runtime/model/manifest.js";

/** For a host that shows only what is thrown: the error holds every diagnostic, as a build prints it. */
export async function compileOrThrow(compiler: Compiler): Promise<Compilation & { manifest: Manifest }> {
  const compilation = await compiler.compile();
  const { manifest, reports } = compilation;
  if (manifest) return { ...compilation, manifest };
  const errors = reports.filter(isError).map((report) => formatReport(report));
  throw new RoutineError("source-invalid", `The routines did not compile.\n\n${errors.join("\n\n")}\n`);
}
