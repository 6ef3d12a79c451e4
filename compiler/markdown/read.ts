import { remark } from "remark";
import remarkFrontmatter from "remark-frontmatter";
import { formatBytes, LIMITS } from "../../runtime/model/limits.js";
import { type Place, type Problem, placeIn, refuse } from "../diagnostics/problem.js";
import type { Draft } from "../draft.js";
import type { Source } from "../files/source.js";
import { parseFrontMatter } from "./front-matter.js";

const markdown = remark().use(remarkFrontmatter).freeze();
const EXAMPLE = 'Start the file with three lines: ---, cron: "0 9 * * 1-5", and --- again.';

export function readMarkdown(source: Source): Draft {
  const { opening, yaml, yamlStart, bodyStart } = split(source);
  const { fields, spanOf } = parseFrontMatter(source, yaml, yamlStart);
  const body = source.text.slice(bodyStart);
  const promptStart = source.text.length - body.trimStart().length;
  const problems: Problem[] = [];
  if (fields.has("prompt")) {
    problems.push({
      code: "prompt-in-front-matter",
      message: "In Markdown the prompt is the body of the file, not a field.",
      hint: "Move its text below the closing ---.",
      at: placeIn(source, spanOf(["prompt"], "key") ?? opening),
    });
  }
  return {
    source,
    fields: fields.set("prompt", body),
    imports: [],
    problems,
    placeOf(path, part) {
      if (path[0] !== "prompt") return placeIn(source, spanOf(path, part) ?? opening);
      return placeIn(
        source,
        body.trim() ? { start: promptStart, end: promptStart } : { start: bodyStart - 3, end: bodyStart },
      );
    },
    placeInPrompt: (prompt, offset, found) =>
      locate(source, prompt === body ? bodyStart : promptStart, prompt.slice(0, offset), found),
  };
}

function split(source: Source): { opening: Place; yaml: string; yamlStart: number; bodyStart: number } {
  const { text } = source;
  const start = text.length - text.trimStart().length;
  const firstLine = text.slice(start, start + 200).split("\n", 1)[0] as string;
  const opening = placeIn(source, { start, end: start + firstLine.length });
  if (/^---[ \t]*[a-z]+\s*$|^\+\+\+/i.test(firstLine)) {
    refuse(
      opening,
      "front-matter-language",
      "Front matter is YAML between plain --- lines. Nothing else is read or run.",
      EXAMPLE,
    );
  }
  if (firstLine.trimEnd() !== "---") {
    const hint = `${EXAMPLE} If this is not a routine, start its name with "_".`;
    refuse(opening, "front-matter-missing", "This file does not start with front matter, so it has no cron.", hint);
  }
  const yamlStart = text.indexOf("\n", start) + 1 || text.length;
  const closing = /\n---[^\S\n]*(?=\n|$)/g;
  closing.lastIndex = yamlStart - 1;
  const closingStart = closing.exec(text)?.index;
  if (closingStart === undefined) {
    refuse(
      opening,
      "front-matter-unclosed",
      "The front matter has no closing ---.",
      "Add a line of just --- above the prompt.",
    );
  }
  if (closingStart - yamlStart > LIMITS.frontMatterBytes) {
    const message = `The front matter is past the limit of ${formatBytes(LIMITS.frontMatterBytes)}.`;
    refuse(opening, "front-matter-too-large", message, "The prompt goes below the closing ---.");
  }
  // remark gets the head alone: it is worse than linear on some bodies, and a prompt is never printed from a tree.
  const [head] = markdown.parse(`---${text.slice(yamlStart - 1, closingStart)}\n---`).children;
  return { opening, yaml: head?.type === "yaml" ? head.value : "", yamlStart, bodyStart: closingStart + 4 };
}

/** Normalising a prompt keeps its lines, and can only move text to the left within one. */
function locate(source: Source, promptStart: number, before: string, found: string): Place {
  const lines = before.split("\n");
  let lineStart = promptStart;
  for (let line = 1; line < lines.length; line++) lineStart = source.text.indexOf("\n", lineStart) + 1;
  const column = lines.at(-1)?.length ?? 0;
  const exact = (source.text.slice(lineStart).split("\n", 1)[0] as string).indexOf(found, column);
  const start = lineStart + (exact < 0 ? column : exact);
  return placeIn(source, { start, end: start + found.length });
}
