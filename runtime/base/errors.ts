import type { Code } from "./codes.js";

/** A failure that the user can act on. Its text is safe to show: it never holds a prompt or a key. */
export class RoutineError extends Error {
  override name = "RoutineError";
  /** Stable, kebab-case and documented. */
  readonly code: Code;
  /** What to do about it. */
  readonly hint: string | undefined;

  constructor(code: Code, message: string, hint?: string) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** The `ENOENT`-style code of a failed system call. */
export function systemCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
