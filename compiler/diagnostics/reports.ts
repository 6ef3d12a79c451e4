import { byCodeUnit, printable, UNPRINTABLE } from "../../runtime/base/text.js";
import type { Source } from "../discover/source.js";
import { type Finding, scanTexts } from "../scan/scan.js";
import { looksGenerated, looksLikePassword } from "../scan/values.js";
import type { Diagnostic, Report } from "./diagnostic.js";
import type { Problem } from "./problem.js";

const PROBLEMS_PER_FILE = 20;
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
  const files = [...byFile].map(([file, all]) => {
    const source = all.map(({ at }) => (typeof at === "string" ? undefined : at.source)).find(Boolean);
    return { file, all, shown: all.slice(0, PROBLEMS_PER_FILE), source };
  });
  const wording = files.flatMap(({ shown }) => shown.flatMap(({ message, hint }) => [message, hint ?? ""]));
  const safeWording = (await maskAll(wording.map((text) => text.slice(0, SCANNED_LENGTH)))).values();
  const nextWording = (): string => printable(safeWording.next().value as string, SHOWN_LENGTH);
  const maskedSources = await maskAll(files.map(({ source }) => framable(source)));
  return files.flatMap(({ file, all, shown }, index) => {
    const masked = maskSecrets(maskLiterals(maskedSources[index] as string), all, files[index]?.source);
    return shown.map((problem) => {
      const [message, hint] = [nextWording(), nextWording()];
      const { severity = "error", code } = problem;
      return locate({ severity, code, message, ...(hint && { hint }), file }, problem, masked);
    });
  });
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

async function maskAll(texts: string[]): Promise<string[]> {
  // In source, the letter of an escape such as \n would run into the value after it and hide it from the scan.
  const findings = await scanTexts(texts.map((text) => text.replace(/\\[nrt]/g, "  ")));
  // Masking too much costs nothing here, so whatever looks generated goes too, such as a fallback after `??`.
  return texts.map((text, index) => maskRuns(mask(text, findings[index] ?? []), /[\w+/=-]{16,}/g, looksGenerated));
}

/** A password in code may stand far from its name, as in `const PASSWORD = process.env.PASSWORD ?? "…"`. */
function maskLiterals(text: string): string {
  return maskRuns(text, /(?<=["'`])[^\s"'`]{8,200}(?=["'`])/g, looksLikePassword);
}

function maskRuns(text: string, runs: RegExp, isSecret: (run: string) => boolean): string {
  return text.replace(runs, (run) => (isSecret(run) ? "*".repeat(run.length) : run));
}

function mask(text: string, findings: Pick<Finding, "start" | "end">[]): string {
  let masked = "";
  for (const { start, end } of findings) {
    masked += text.slice(masked.length, start);
    masked += text.slice(masked.length, end).replace(/[^\n]/g, "*");
  }
  return masked + text.slice(masked.length);
}

/** Empty if a secret was assembled from pieces, since then any line may hold one. */
function maskSecrets(masked: string, problems: Problem[], source: Source | undefined): string {
  const text = framable(source);
  const spans: Pick<Finding, "start" | "end">[] = [];
  for (const secret of new Set(problems.flatMap((problem) => problem.secret ?? []))) {
    if (!text.includes(secret)) return "";
    for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
      spans.push({ start, end: start + secret.length });
    }
  }
  return mask(
    masked,
    spans.sort((a, b) => a.start - b.start),
  );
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
