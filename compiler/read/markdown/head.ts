import { remark } from "remark";
import remarkFrontmatter from "remark-frontmatter";
import { formatBytes, LIMITS } from "../../../runtime/base/limits.js";
import { type Place, placeIn, refuse } from "../../diagnostics/problem.js";
import type { Source } from "../../discover/source.js";

/** The top of a Markdown file, up to its closing fence. */
export interface Head {
  opening: Place;
  yamlStart: number;
  bodyStart: number;
}

const markdown = remark().use(remarkFrontmatter, { type: "yaml", marker: "-", anywhere: true }).freeze();
const EXAMPLE = 'Start the file with three lines: ---, cron: "0 9 * * 1-5", and --- again.';

/** Cuts the head off, since remark is worse than linear on some bodies, and a prompt is never printed from a tree. */
export function cutHead(source: Source): Head {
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
  return { opening, yamlStart, bodyStart: closingStart + 4 };
}

/** The YAML of each head. They go to remark as one document, since setting it up costs more than a head does. */
export function yamlOf(heads: Head[]): string[] {
  if (heads.length === 0) return [];
  const document = heads
    .map(({ opening, yamlStart, bodyStart }) => `---${opening.source.text.slice(yamlStart - 1, bodyStart)}`)
    .join("\n");
  const blocks = markdown.parse(document).children.flatMap((node) => (node.type === "yaml" ? node.value : []));
  if (blocks.length !== heads.length) throw new Error("remark did not find one block of front matter for each file.");
  return blocks;
}
