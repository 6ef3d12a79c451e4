// remark decides where front matter opens and closes. It is given only the top of each file, since a body would cost
// far more to parse, and a prompt is never printed from a tree.
import { formatBytes, LIMITS } from "../../../runtime/base/limits.js";
import { memo } from "../../../runtime/base/memo.js";
import { type Place, type Problem, placeIn } from "../../diagnostics/problem.js";
import type { Source } from "../../discover/source.js";
import { frontMatterEnd } from "./remark.js";

/** The front matter of a Markdown file. */
export interface Head {
  opening: Place;
  yaml: string;
  yamlStart: number;
  bodyStart: number;
}

const FENCE = "---";
const EXAMPLE = 'Start the file with three lines: ---, cron: "0 9 * * 1-5", and --- again.';

/** By a pair of lines: whether they open and close front matter. Nearly every file has the same pair. */
const pairs = memo<string, boolean>(256);

/** A file's head, or why it has none. */
export function readHead(source: Source): Head | Problem {
  const { text } = source;
  const opening = firstLine(source);
  const newline = text.indexOf(`\n${FENCE}`, opening.end);
  if (!isNear(opening, newline)) return readWholeTop(opening);
  // No line between these two starts with dashes, so none has a bearing on the fences.
  const end = endOfLine(text, newline + 1);
  const pair = text.slice(opening.start, opening.end) + text.slice(newline, end);
  return pairs(pair, () => frontMatterEnd(pair) !== undefined) ? headOf(opening, end) : readWholeTop(opening);
}

/** For a file whose front matter did not end at its first line of dashes. */
function readWholeTop(opening: Place): Head | Problem {
  const { text } = opening.source;
  const reach = opening.end + 1 + LIMITS.frontMatterBytes;
  const newline = text.lastIndexOf(`\n${FENCE}`, reach);
  const top = text.slice(opening.start, isNear(opening, newline) ? endOfLine(text, newline + 1) : opening.end);
  // With a closing fence added, remark tells front matter that never closes from none at all.
  const length = frontMatterEnd(`${top}\n${FENCE}`);
  if (length === undefined) return notOpened(opening);
  if (length <= top.length) return headOf(opening, opening.start + length);
  if (text.includes(`\n${FENCE}`, reach)) {
    const message = `The front matter is past the limit of ${formatBytes(LIMITS.frontMatterBytes)}.`;
    return { code: "front-matter-too-large", message, hint: "The prompt goes below the closing ---.", at: opening };
  }
  const hint = "Add a line of just --- above the prompt.";
  return { code: "front-matter-unclosed", message: "The front matter has no closing ---.", hint, at: opening };
}

function notOpened(at: Place): Problem {
  if (/^---[ \t]*[a-z]+\s*$|^\+\+\+/i.test(at.source.text.slice(at.start, at.end))) {
    const message = "Front matter is YAML between plain --- lines. Nothing else is read or run.";
    return { code: "front-matter-language", message, hint: EXAMPLE, at };
  }
  const message = "This file does not start with front matter, so it has no cron.";
  const hint = `${EXAMPLE} If this is not a routine, start its name with "_".`;
  return { code: "front-matter-missing", message, hint, at };
}

function firstLine(source: Source): Place {
  const start = source.text.length - source.text.trimStart().length;
  return placeIn(source, { start, end: endOfLine(source.text, start) });
}

/** Whether a closing fence after this newline would be within the limit. */
function isNear({ end }: Place, newline: number): boolean {
  return newline >= end && newline - end - 1 <= LIMITS.frontMatterBytes;
}

/** A line this long is no fence, whatever else it holds. */
function endOfLine(text: string, start: number): number {
  const line = text.slice(start, start + 200);
  const length = line.indexOf("\n");
  return start + (length < 0 ? line.length : length);
}

function headOf(opening: Place, end: number): Head {
  const { text } = opening.source;
  const closing = text.lastIndexOf(FENCE, end - FENCE.length);
  const yamlStart = opening.end + 1;
  // Not remark's copy, which would hide a NUL.
  return { opening, yaml: text.slice(yamlStart, closing - 1), yamlStart, bodyStart: closing + FENCE.length };
}
