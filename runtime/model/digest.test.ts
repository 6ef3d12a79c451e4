import canonicalize from "canonicalize";
import fc from "fast-check";
import { expect, test } from "vitest";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { digestOfText } from "./digest.js";

const text = fc.string({ unit: "binary", minLength: 1 });
const routine = fc.record(
  {
    slug: fc.constantFrom("a", "b", "c"),
    prompt: text,
    description: text,
    overlap: fc.constant("allow"),
    labels: fc.dictionary(fc.oneof(text, fc.constantFrom("10", "9", "-1", "a")), text, { maxKeys: 4 }),
  },
  { requiredKeys: ["slug"] },
);

test("every digest is that of the RFC 8785 JSON, whatever the labels are called", () => {
  fc.assert(
    fc.property(fc.array(routine, { maxLength: 3 }), (sketches) => {
      const { digest, ...body } = manifestOf(sketches);
      expect(digest).toBe(digestOfText(canonicalize(body)));
      for (const { digest, source: _, description: __, ...fields } of body.routines)
        expect(digest).toBe(digestOfText(canonicalize({ agentId: "factory", ...fields })));
    }),
  );
});
