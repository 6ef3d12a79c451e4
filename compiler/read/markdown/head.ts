// remark decides where front matter opens and closes. It is given only the top of each file, since a body would cost
// far more to parse, and a prompt is never printed from a tree.
import { formatBytes, LIMITS } from "../../../runtime/base/limits.js";
import { type Place, type Problem, placeIn, type Span } from "../../diagnostics/problem.js";
import type { Source } from "../../discover/source.js";
import { blocksIn } from "./remark.js";

/** The front matter of a Markdown file. */
export interface Head {
  opening: Place;
  yaml: string;
  yamlStart: number;
  bodyStart: number;
}

const FENCE = "---";
const EXAMPLE = 'Start the file with three lines: ---, cron: "0 9 * * 1-5", and --- again.';

/** The head of each file, or why it has none. */
export function readHeads(sources: Source[]): (Head | Problem)[] {
  if (sources.length === 0) return [];
  const openings = sources.map(firstLine);
  const tops = openings.map((opening) => topOf(opening, opening.source.text.indexOf(`\n${FENCE}`, opening.end)));
  // One document for them all, since setting remark up costs more than a head does.
  const blocks = blocksIn(tops.join("\n"));
  let next = 0;
  return openings.map((opening, index) => {
    const block = blocks.get(next);
    next += (tops[index] as string).length + 1;
    return block && block.end < next ? headOf(opening, block) : readAlone(opening);
  });
}

/** For a file whose front matter did not end at its first line of dashes. */
function readAlone(opening: Place): Head | Problem {
  const { text } = opening.source;
  const reach = opening.end + 1 + LIMITS.frontMatterBytes;
  const top = topOf(opening, text.lastIndexOf(`\n${FENCE}`, reach));
  // With a closing fence added, remark tells front matter that never closes from none at all.
  const block = blocksIn(`${top}\n${FENCE}`).get(0);
  if (!block) return notOpened(opening);
  if (block.end <= top.length) return headOf(opening, block);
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

/** The file through the line after `newline`. Where there is none within the limit, its first line. */
function topOf({ source: { text }, start, end }: Place, newline: number): string {
  const isNear = newline >= end && newline - end - 1 <= LIMITS.frontMatterBytes;
  return text.slice(start, isNear ? endOfLine(text, newline + 1) : end);
}

/** A line this long is no fence, whatever else it holds. */
function endOfLine(text: string, start: number): number {
  const line = text.slice(start, start + 200);
  const length = line.indexOf("\n");
  return start + (length < 0 ? line.length : length);
}

function headOf(opening: Place, { start, end }: Span): Head {
  const { text } = opening.source;
  const closing = text.lastIndexOf(FENCE, opening.start + end - start - FENCE.length);
  const yamlStart = opening.end + 1;
  // Not remark's copy, which would hide a NUL.
  return { opening, yaml: text.slice(yamlStart, closing - 1), yamlStart, bodyStart: closing + FENCE.length };
}
