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
  .use(remarkFrontmatter)
  .freeze();

const code = without(UNUSED);

/** Where the line of its closing fence ends, if the document opens with front matter. */
export function frontMatterEnd(document: string): number | undefined {
  // An editor may leave a no-break space after a fence, where remark takes only blanks and tabs.
  const tidy = document.replace(/(?<=^---)[^\S\n]+$/gm, (blanks) => " ".repeat(blanks.length));
  const [first] = fences.parse(tidy).children;
  return first?.type === "yaml" ? spanOf(first).end : undefined;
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
