import { printable } from "../../runtime/base/text.js";
import type { Report } from "./diagnostic.js";

type Paint = (text: string) => string;
export type Palette = Record<"bold" | "red" | "yellow" | "cyan" | "dim", Paint>;

const PLAIN: Palette = { bold: String, red: String, yellow: String, cyan: String, dim: String };
const FRAME_WIDTH = 110;

/** The file, the place, the cause and the fix, as text for a person. */
export function formatReport({ diagnostic, frame }: Report, { bold, red, yellow, cyan, dim }: Palette = PLAIN): string {
  const { severity, code, message, hint, file, line, column } = diagnostic;
  const tint = severity === "error" ? red : yellow;
  const lines = [
    `${bold(tint(`${severity}[${code}]`))}: ${message}`,
    `  ${printable(file, 1000)}${line ? `:${line}:${column}` : ""}`,
  ];
  if (frame && line && column) {
    const from = column > FRAME_WIDTH - 20 ? column - 40 : 0;
    const text = frame.text.slice(from, from + FRAME_WIDTH).toWellFormed();
    const indent = text.slice(0, column - 1 - from).replace(/[^\t]/g, " ");
    const underline = "^".repeat(Math.max(1, Math.min(frame.length, text.length - indent.length)));
    lines.push(
      `  ${dim(`${line} |`)} ${text}`,
      `  ${dim(`${" ".repeat(`${line}`.length)} |`)} ${indent}${tint(underline)}`,
    );
  }
  if (hint) lines.push(`  ${cyan("hint")}: ${hint}`);
  return lines.join("\n");
}
