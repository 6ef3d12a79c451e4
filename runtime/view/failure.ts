import { RoutineError } from "../base/errors.js";
import type { Failure } from "./protocol.js";

/** Only our own errors are known to hold no prompt. */
export function failureOf(error: unknown): Failure {
  if (error instanceof RoutineError) return { code: error.code, message: error.message, hint: error.hint };
  return {
    code: "unexpected",
    message: "The server behind this page met an error of its own.",
    hint: "Check that it can read its manifest.",
  };
}
