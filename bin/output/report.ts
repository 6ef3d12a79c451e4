import { RoutineError } from "../../runtime/base/errors.js";
import { printable, UNPRINTABLE } from "../../runtime/base/text.js";
import type { CommonFlags, Outcome } from "../usage/command.js";
import { coloursFor, note, print, printAsItIs, withBinName } from "./terminal.js";

/** The keys of JSON output that hold our sentences, and not a user's data. */
const OUR_WORDS = new Set(["message", "hint", "detail", "error", "what", "todo"]);

/** Runs a command, prints its outcome or its error, and sets the exit code. */
export async function report(flags: CommonFlags, command: () => Promise<Outcome | undefined>): Promise<void> {
  const outcome = await command().catch(failure);
  if (!outcome) return;
  const text = flags.json ? jsonText(outcome.json) : outcome.text();
  if (text) (flags.json ? printAsItIs : print)(process.stdout, text);
  process.exitCode = outcome.failed ? 1 : 0;
}

/** Prints an error. `partial` is what the command had found by then. */
export function failure(thrown: unknown, partial: object = {}): Outcome {
  const { code, message, hint } =
    thrown instanceof RoutineError ? thrown : new RoutineError("unexpected", printable(String(thrown)));
  const { bold, red, cyan } = coloursFor(process.stderr);
  note(`${bold(red(`error[${code}]`))}: ${message}${hint ? `\n  ${cyan("hint")}: ${hint}` : ""}`);
  return { json: { ...partial, error: { code, message, hint } }, text: () => "", failed: true };
}

/** JSON leaves some characters bare that a terminal or a CI runner would obey. */
function jsonText(value: object): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const named = (key: string, field: unknown): unknown =>
    typeof field === "string" && OUR_WORDS.has(key) ? withBinName(field) : field;
  return JSON.stringify(value, named)
    .replace(UNPRINTABLE, escaped)
    .replace(/#(?=#\[)/g, escaped);
}
