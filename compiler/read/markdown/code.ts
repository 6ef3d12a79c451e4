// Says which places of a prompt are in code. remark decides, but it is slow, so it is given an outline of the prompt:
// the text without the words, which have no bearing on code. Prompts share few outlines, so its answers are kept.
import { memo } from "../../../runtime/base/memo.js";
import { codeIn } from "./remark.js";

/** Stands at each place that is asked about. */
const MARK = "{";
/** From a character that cannot open or close code to the next one that can. */
const WORDS = /[^`~\\\n \t][^`\\\n]*/g;
/** remark takes a second over 64 KiB of dense code, which a warning is not worth. */
const OUTLINE_LENGTH = 4096;

const answers = memo<string, number>(1024);

/**
 * The index of the first offset that is in no code, inline or in a block. Each offset is that of a "{".
 * It is -1 if there is none, as far as a long outline is read.
 */
export function firstOutsideCode(text: string, offsets: number[]): number {
  const whole = outlineOf(text, offsets);
  if (!/`|~~~|^(?: {4}| *\t)/m.test(whole.slice(0, whole.indexOf(MARK)))) return 0;
  const outline = whole.length > OUTLINE_LENGTH ? whole.slice(0, whole.lastIndexOf("\n\n", OUTLINE_LENGTH) + 1) : whole;
  return answers(outline, () => firstMarkOutsideCode(outline));
}

function outlineOf(text: string, offsets: number[]): string {
  const marked = [-1, ...offsets]
    .map((offset, index) => text.slice(offset + 1, offsets[index]).replace(WORDS, "x"))
    .join(MARK)
    // remark is not told of lists, so it would not know a fence inside a nested one.
    .replace(/^[ \t]+(?=```|~~~)/gm, "");
  // Only a fence reaches past a blank line, and nothing reaches back past one.
  const end = marked.indexOf("\n\n", marked.lastIndexOf(MARK));
  return marked
    .slice(0, end < 0 ? undefined : end)
    .split("\n\n")
    .filter((paragraph) => paragraph.includes(MARK) || /```|~~~/.test(paragraph))
    .join("\n\n")
    .replace(/^(?: {0,3}x\n)+/gm, "x\n");
}

function firstMarkOutsideCode(outline: string): number {
  const code = codeIn(outline);
  let next = 0;
  return [...outline.matchAll(/\{/g)].findIndex(({ index }) => {
    while ((code[next]?.end ?? Number.POSITIVE_INFINITY) <= index) next++;
    return index < (code[next]?.start ?? Number.POSITIVE_INFINITY);
  });
}
