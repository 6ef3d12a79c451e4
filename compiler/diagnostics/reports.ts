import { byCodeUnit, printable, UNPRINTABLE } from "../../runtime/base/text.js";
import type { Source } from "../discover/source.js";
import { maskMessage, maskSource } from "../scan/mask.js";
import type { Diagnostic, Report } from "./diagnostic.js";
import { isWarning, PROBLEMS_PER_FILE, type Problem } from "./problem.js";

/** A frame needs a scan of its whole file, which a refusal of a huge one should not wait for. */
const FRAMED_LENGTH = 128 * 1024;
/** Far more than is shown, so that a secret is whole when it is scanned. */
const SCANNED_LENGTH = 4096;
const SHOWN_LENGTH = 400;

/** Gives problems their lines and frames, with everything that the scan finds masked. */
export async function toReports(problems: Problem[]): Promise<Report[]> {
  const byFile = new Map<string, Problem[]>();
  for (const problem of problems) {
    const file = typeof problem.at === "string" ? problem.at : problem.at.source.file;
    const group = byFile.get(file) ?? [];
    byFile.set(file, group);
    group.push(problem);
  }
  const reports: Report[] = [];
  for (const [file, all] of byFile) {
    const source = all.map(({ at }) => (typeof at === "string" ? undefined : at.source)).find(Boolean);
    const masked = await maskSource(framable(source), [...new Set(all.flatMap(({ hidden = [] }) => hidden))]);
    const safe = async (text: string): Promise<string> =>
      printable(await maskMessage(text.slice(0, SCANNED_LENGTH), masked.values), SHOWN_LENGTH);
    // Errors first: one that warnings pushed out would let the build pass without its routine.
    all.sort((a, b) => Number(isWarning(a)) - Number(isWarning(b)));
    for (const problem of all.slice(0, PROBLEMS_PER_FILE)) {
      const { severity = "error", code, hint } = problem;
      const wording = { message: await safe(problem.message), ...(hint && { hint: await safe(hint) }) };
      reports.push(locate({ severity, code, ...wording, file }, problem, masked.text));
    }
  }
  return reports;
}

/** In file and line order. A fault in a shared file is reported once, however many routines import it. */
export function sortReports(reports: Report[]): Report[] {
  const distinct = new Map(reports.map((report) => [JSON.stringify(report.diagnostic), report]));
  return [...distinct.values()].sort(
    ({ diagnostic: a }, { diagnostic: b }) =>
      byCodeUnit(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
  );
}

function framable(source: Source | undefined): string {
  return source && source.text.length <= FRAMED_LENGTH ? source.text : "";
}

function locate(diagnostic: Diagnostic, { at }: Problem, masked: string): Report {
  if (typeof at === "string") return { diagnostic };
  const { text } = at.source;
  let [line, lineStart] = [1, 0];
  for (let end = text.indexOf("\n"); end >= 0 && end < at.start; end = text.indexOf("\n", lineStart)) {
    [line, lineStart] = [line + 1, end + 1];
  }
  const located = { ...diagnostic, line, column: at.start - lineStart + 1 };
  if (!masked) return { diagnostic: located };
  const lineText = masked.slice(lineStart).split("\n", 1)[0] as string;
  const length = Math.max(1, Math.min(at.end, lineStart + lineText.length) - at.start);
  return { diagnostic: located, frame: { text: lineText.replace(UNPRINTABLE, "\uFFFD"), length } };
}
