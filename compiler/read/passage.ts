import { type Place, type Problem, placeIn } from "../diagnostics/problem.js";
import type { Source } from "../discover/source.js";

/** Where some text was written. */
export interface Origin {
  /** What a message calls it, such as "The prompt". */
  subject: string;
  at: Problem["at"];
}

/** Text on its way to the manifest, which can say where each piece of it was written. */
export interface Passage {
  text: string;
  /** Of `found`, which stands at `offset` in `text`. */
  originOf(offset: number, found: string): Origin;
}

/**
 * Where `found` is in a file, given that it stands at `offset` in `form`: the file's text from `bodyStart` on, as it is
 * or normalised. Normalising keeps the lines between the first word and the last, and only moves text left within one.
 */
export function placeInBody(source: Source, bodyStart: number, form: string, offset: number, found: string): Place {
  const body = source.text.slice(bodyStart);
  const lines = form.slice(0, offset).split("\n");
  let lineStart = form === body ? bodyStart : source.text.length - body.trimStart().length;
  for (let line = 1; line < lines.length; line++) lineStart = source.text.indexOf("\n", lineStart) + 1;
  const column = lines.at(-1)?.length ?? 0;
  const exact = (source.text.slice(lineStart).split("\n", 1)[0] as string).indexOf(found, column);
  const start = lineStart + (exact < 0 ? column : exact);
  return placeIn(source, { start, end: start + found.length });
}
