import type { Code } from "../../runtime/base/codes.js";

export interface Diagnostic {
  severity: "error" | "warning";
  /** Stable, and listed in docs/diagnostics.md. */
  code: Code;
  message: string;
  hint?: string;
  /** From the project root, with `/`. */
  file: string;
  /** From 1. */
  line?: number;
  /** From 1, in UTF-16 units. */
  column?: number;
}

/** A diagnostic with what a code frame needs. */
export interface Report {
  diagnostic: Diagnostic;
  /** The whole line, with secrets and control characters masked one for one, and the length to underline. */
  frame?: { text: string; length: number };
}

export function isError({ diagnostic }: Report): boolean {
  return diagnostic.severity === "error";
}
