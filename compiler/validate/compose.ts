// Puts a prompt together from its own text, its included files and the environment's values.
import { nearest } from "../../runtime/base/text.js";
import { PROBLEMS_PER_FILE, type Problem, Refusal } from "../diagnostics/problem.js";
import { VALUE_REFERENCE } from "../environments.js";
import type { Environment } from "../read/environment.js";
import type { Origin, Passage } from "../read/passage.js";
import { normalise, requireFit } from "./prompt.js";

/** A stretch of a passage. */
interface Piece {
  passage: Passage;
  start: number;
  text: string;
}

export interface Composed {
  prompt: Passage;
  /** The names of the values that it uses. */
  values: string[];
}

/** Joins passages with blank lines, and fills in values. `whole` is the routine's prompt field. Throws a `Refusal`. */
export function compose(passages: Passage[], environment: Environment | undefined, whole: () => Origin): Composed {
  const pieces: Piece[] = [];
  const values = new Set<string>();
  const problems: Problem[] = [];
  for (const passage of passages) {
    if (pieces.length > 0) pieces.push({ passage, start: 0, text: "\n\n" });
    let start = 0;
    for (const match of environment ? passage.text.matchAll(VALUE_REFERENCE) : []) {
      const name = match[1] as string;
      const value = environment?.values.get(name);
      if (value) {
        pieces.push({ passage, start, text: passage.text.slice(start, match.index) });
        pieces.push({ passage: value, start: 0, text: value.text });
        values.add(name);
        start = match.index + match[0].length;
      } else if (problems.push(missingValue(passage, match, environment as Environment)) >= PROBLEMS_PER_FILE) break;
    }
    pieces.push({ passage, start, text: passage.text.slice(start) });
  }
  if (problems.length > 0) throw new Refusal(...problems);
  if (pieces.length === 1) return { prompt: passages[0] as Passage, values: [] };
  const origin = (): Origin => ({ ...whole(), subject: "With its included files and values, the prompt" });
  // Measured first, since a short prompt can name a long value thousands of times.
  requireFit(
    pieces.reduce((bytes, { text }) => bytes + Buffer.byteLength(text), 0),
    origin,
  );
  const text = pieces.map((piece) => piece.text).join("");
  // Normalising only moves text to the left.
  const originIn = (_form: string, offset: number, found: string): Origin =>
    originAmong(pieces, Math.max(offset, text.indexOf(found, offset)), found);
  return { prompt: normalise({ text, origin, originIn }), values: [...values] };
}

function originAmong(pieces: Piece[], offset: number, found: string): Origin {
  let [index, inside] = [0, offset];
  while (index < pieces.length - 1 && inside >= (pieces[index] as Piece).text.length)
    inside -= (pieces[index++] as Piece).text.length;
  const { passage, start, text } = pieces[index] as Piece;
  return passage.originOf(start + inside, found.slice(0, text.length - inside));
}

function missingValue(passage: Passage, match: RegExpExecArray, { name, values }: Environment): Problem {
  const key = match[1] as string;
  const meant = nearest(key, values.keys());
  const asText = passage.text[match.index - 1] === "$" ? ` To keep it as text, give it the value "${match[0]}".` : "";
  return {
    code: "value-missing",
    message: `The environment ${name} has no value "${key}".`,
    hint: `${meant ? `Did you mean "${meant}"? If not, add` : "Add"} it to "${name}" in the setting "environments".${asText}`,
    at: passage.originOf(match.index, match[0]).at,
  };
}
