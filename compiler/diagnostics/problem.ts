import type { Code } from "../../runtime/base/codes.js";
import type { Source } from "../discover/source.js";
import type { Hidden } from "../scan/mask.js";

/** No more are shown, so no stage need look for more. */
export const PROBLEMS_PER_FILE = 20;

/** A stretch of a source's text, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
}

export interface Place extends Span {
  source: Source;
}

/** A fault as a stage finds it. It may quote a secret, so it leaves the compiler only through `toReports`. */
export interface Problem {
  severity?: "warning";
  code: Code;
  message: string;
  hint?: string | undefined;
  /** A place in a source, or a file's path from the project root. */
  at: Place | string;
  /** What the scan found in each routine that has this problem, which its message and frame may not show. */
  hidden?: Hidden[];
}

export function isWarning({ severity }: Problem): boolean {
  return severity === "warning";
}

/** Ends the reading of one file. */
export class Refusal extends Error {
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super("The file was refused.");
    this.problems = problems;
  }
}

export function refuse(at: Problem["at"], code: Code, message: string, hint?: string): never {
  throw new Refusal({ code, message, hint, at });
}

/** The problems of a `Refusal`. Anything else is a fault of ours, and is thrown on. */
export function problemsOf(error: unknown): Problem[] {
  if (error instanceof Refusal) return error.problems;
  throw error;
}

export function placeIn(source: Source, { start, end }: Span): Place {
  return { source, start, end };
}
