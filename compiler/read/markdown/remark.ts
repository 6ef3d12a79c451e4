import { remark } from "remark";
import remarkFrontmatter from "remark-frontmatter";
import type { Span } from "../../diagnostics/problem.js";

/** Nothing here needs these, and remark is worse than linear on some of them. */
// biome-ignore format: one set
const UNUSED = ["attention", "autolink", "blockQuote", "characterReference", "definition", "hardBreakEscape", "headingAtx", "htmlFlow", "htmlText", "labelEnd", "labelStartImage", "labelStartLink", "list", "setextUnderline", "thematicBreak"];
const CODE = ["characterEscape", "codeFenced", "codeIndented", "codeText"];

function without(constructs: string[]): ReturnType<typeof remark> {
  return remark().data("micromarkExtensions", [{ disable: { null: constructs } }]);
}

const fences = without([...UNUSED, ...CODE])
  .use(remarkFrontmatter, { type: "yaml", marker: "-", anywhere: true })
  .freeze();

const code = without(UNUSED);

/** Every block of front matter in a document, by where it starts. Each ends with the line of its closing fence. */
export function blocksIn(document: string): Map<number, Span> {
  // An editor may leave a no-break space after a fence, where remark takes only blanks and tabs.
  const tidy = document.replace(/(?<=^---)[^\S\n]+$/gm, (blanks) => " ".repeat(blanks.length));
  const blocks = new Map<number, Span>();
  for (const node of fences.parse(tidy).children) {
    if (node.type === "yaml") blocks.set(spanOf(node).start, spanOf(node));
  }
  return blocks;
}

/** Where a text has code, inline or in a block, in order. */
export function codeIn(text: string): Span[] {
  return code
    .parse(text)
    .children.flatMap((block) =>
      block.type === "paragraph"
        ? block.children.filter(({ type }) => type === "inlineCode").map(spanOf)
        : spanOf(block),
    );
}

function spanOf({
  position,
}: {
  position?: Record<"start" | "end", { offset?: number | undefined }> | undefined;
}): Span {
  return { start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 };
}
