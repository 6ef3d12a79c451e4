import { relative, resolve, sep } from "node:path";
import { type Diagnostic, isError, type Report } from "../../compiler/diagnostics/diagnostic.js";
import { formatReport } from "../../compiler/diagnostics/format.js";
import { plural } from "../../runtime/base/text.js";
import { coloursFor, note, print, withBinName } from "./terminal.js";

/** Prints diagnostics for a person, unless JSON was asked for, and annotates the pull request under GitHub Actions. */
export function showReports(found: Report[], root: string, json: boolean | undefined): Diagnostic[] {
  const reports = found.map((report) => withHint(report, withBinName));
  const diagnostics = reports.map(({ diagnostic }) => diagnostic);
  if (reports.length === 0) return diagnostics;
  if (!json) {
    const colours = coloursFor(process.stderr);
    note(`${reports.map((report) => formatReport(report, colours)).join("\n\n")}\n`);
  }
  if (process.env.GITHUB_ACTIONS === "true") {
    // The runner reads both streams, and stdout is taken when it holds JSON.
    print(
      process[json ? "stderr" : "stdout"],
      diagnostics.map((diagnostic) => annotation(diagnostic, root)).join("\n"),
    );
  }
  return diagnostics;
}

export function withHint(report: Report, reword: (hint: string) => string): Report {
  const { diagnostic } = report;
  return diagnostic.hint ? { ...report, diagnostic: { ...diagnostic, hint: reword(diagnostic.hint) } } : report;
}

export function errorSummary(reports: Report[]): string {
  const errors = reports.filter(isError);
  return `${plural(errors.length, "error")} in ${plural(new Set(errors.map(({ diagnostic }) => diagnostic.file)).size, "file")}`;
}

function annotation({ severity, code, message, hint, file, line, column }: Diagnostic, root: string): string {
  const path = relative(process.env.GITHUB_WORKSPACE ?? root, resolve(root, file)).replaceAll(sep, "/");
  const properties = Object.entries({ file: path, line, col: column, title: code })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\p{Cc}:,]/gu, encodeURIComponent)}`);
  return `::${severity} ${properties.join(",")}::${(hint ? `${message}\n${hint}` : message).replace(/[%\r\n]/g, encodeURIComponent)}`;
}
