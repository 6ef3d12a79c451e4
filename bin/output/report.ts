import { RoutineError } from "../../runtime/base/errors.js";
import { printable, UNPRINTABLE } from "../../runtime/base/text.js";
import type { CommonFlags, Outcome } from "../usage/command.js";
import { coloursFor, note, print, withBinName } from "./terminal.js";

/** Runs a command, prints its outcome or its error, and sets the exit code. */
export async function report(flags: CommonFlags, command: () => Promise<Outcome | undefined>): Promise<void> {
  const outcome = await command().catch(failure);
  if (!outcome) return;
  const text = flags.json ? jsonText(outcome.json) : outcome.text();
  if (text) print(process.stdout, text);
  process.exitCode = outcome.failed ? 1 : 0;
}

/** Prints an error. `partial` is what the command had found by then. */
export function failure(thrown: unknown, partial: object = {}): Outcome {
  const error = thrown instanceof RoutineError ? thrown : new RoutineError("unexpected", printable(String(thrown)));
  const { code, message } = error;
  const hint = error.hint && withBinName(error.hint);
  const { bold, red, cyan } = coloursFor(process.stderr);
  note(`${bold(red(`error[${code}]`))}: ${message}${hint ? `\n  ${cyan("hint")}: ${hint}` : ""}`);
  return { json: { ...partial, error: { code, message, hint } }, text: () => "", failed: true };
}

/** JSON leaves some characters bare that a terminal or a CI runner would obey. */
function jsonText(value: object): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value)
    .replace(UNPRINTABLE, escaped)
    .replace(/#(?=#\[)/g, escaped);
}
