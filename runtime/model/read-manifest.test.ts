import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { tempFolder } from "../../fixtures/testing/project.js";
import { RoutineError } from "../base/errors.js";
import { createManifest, createRoutine } from "./manifest.js";
import { readManifest } from "./read-manifest.js";

const manifest = manifestOf([{ slug: "a", prompt: "purple elephants", labels: { team: "ops" } }, { slug: "b" }]);
const text = JSON.stringify(manifest, null, 2);
const read = (content) => readManifest(join(tempFolder({ "m.json": content }), "m.json"));
const [first] = manifest.routines;

test("a manifest that a checkout gave a BOM and CRLF still opens", async () => {
  expect(await read(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(manifest);
});

test.each([
  [text.replace('"version": 1', '"version": 2, "more": 1'), "manifest-version", "version 2"],
  [text.replace("purple", "purpel"), "manifest-altered", "the digest of a"],
  [text.replace("my-agent", "other"), "manifest-altered", "its digest"],
  [JSON.stringify(createManifest(manifest, [first, first], [])), "manifest-altered", "repeated"],
  [
    JSON.stringify(createManifest(manifest, [createRoutine("factory", { ...first, cron: "@daily" })], [])),
    "manifest-altered",
    "cron",
  ],
  [text.replace('"enabled": true', '"enabled": "purple"'), "manifest-invalid", "routines.0.enabled"],
  [text.slice(0, text.indexOf("elephants")), "manifest-invalid", "cut short"],
  ["null", "manifest-invalid", "the top level"],
])("refusal %#: %2$s", async (content, code, words) => {
  const error = await read(content).catch((thrown) => thrown);
  expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
  expect(error.message).not.toContain("purple");
});

test("a missing manifest is named", async () => {
  await expect(readManifest("/no/such.json")).rejects.toThrow("There is no manifest at /no/such.json.");
});

test("any damage is refused, or changes nothing", async () => {
  const damage = fc.oneof(fc.string({ maxLength: 3 }), fc.json({ maxDepth: 1 }), fc.constant("\\ud800"));
  await fc.assert(
    fc.asyncProperty(fc.nat(text.length), fc.nat(4), damage, async (at, cut, insert) => {
      const result = await read(text.slice(0, at) + insert + text.slice(at + cut)).catch((error) => error);
      if (!(result instanceof RoutineError)) expect(result).toEqual(manifest);
    }),
    { numRuns: 500 },
  );
});
