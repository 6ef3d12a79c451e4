import fc from "fast-check";
import { expect, test } from "vitest";
import { firstOutsideCode } from "./code.js";
import { codeIn } from "./remark.js";

// biome-ignore format: one set
const PIECES = ["{{a}}", "{{a}}", "`", "``", "```", "````", "~~~", "~", "\\", "\n", "\n", "\n\n", " ", "    ", "\t", "word", "- ", "{", "é."];

test("an outline gives the answer that remark gives for the whole prompt", () => {
  const prompts = fc.array(fc.constantFrom(...PIECES), { minLength: 3, maxLength: 30, size: "max" });
  fc.assert(
    fc.property(prompts, (pieces) => {
      const text = pieces
        .join("")
        .replace(/[ \t]+$|^[ \t]+(?=```|~~~)/gm, "")
        .trim();
      const offsets = [...text.matchAll(/\{\{a/g)].map(({ index }) => index);
      fc.pre(offsets.length > 0);
      const code = codeIn(text);
      const outside = offsets.findIndex((at) => !code.some(({ start, end }) => start <= at && at < end));
      expect(firstOutsideCode(text, offsets)).toBe(outside);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) },
  );
});

test("of a prompt that is dense with code, the start is still read", () => {
  const text = `Use \`{{a}}\` for {{b}}.\n\n${"`{{a}}` ".repeat(8000)}`;
  expect(
    firstOutsideCode(
      text,
      [...text.matchAll(/\{\{/g)].map(({ index }) => index),
    ),
  ).toBe(1);
});
