// What every bundler plugin decides in the same way.
import { join } from "node:path";
import type { RoutineError } from "../../runtime/base/errors.js";
import type { Compilation } from "../compiler.js";
import { MANIFEST_NAME } from "../settings.js";

export const PLUGIN_NAME = "openbot-routines";

export interface Bundle {
  /** Absolute. Undefined if the bundle goes to no folder. */
  folder: string | undefined;
  /** Whether browsers can fetch what is in that folder. */
  isPublic: boolean;
}

export function destinationOf({ settings }: Compilation, { folder, isPublic }: Bundle): string | undefined {
  return settings.outFile ?? (folder === undefined || isPublic ? undefined : join(folder, MANIFEST_NAME));
}

export function failureText({ code, message, hint }: RoutineError): string {
  return `error[${code}]: ${message}\n  hint: ${hint}`;
}

export function whyNotWritten({ isPublic }: Bundle): string {
  const cause = isPublic
    ? "it holds prompts, and a browser build's output is public"
    : "this build has no output folder";
  return `The routines are valid, but no manifest was written: ${cause}. Set outFile to a private path to have one.`;
}
