import { existsSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { compileFiles, outcomeOf } from "../../../fixtures/testing/compile.js";
import { IMPORT_LINE, tempFolder, typescriptRoutine } from "../../../fixtures/testing/project.js";
import { AgentFolder } from "../../discover/agent-folder.js";
import { createSource } from "../../discover/source.js";
import { readDrafts } from "../read.js";
import { Scopes } from "./scope.js";

const ENTRY = '"@openbot/agent-service-provider/routines"';
const FIELDS = '{ cron: "0 9 * * *", prompt: "Go." }';
const withPrompt = (prompt, above = "", files = {}) =>
  outcomeOf({ "routines/a.ts": typescriptRoutine(`cron: "0 9 * * *", prompt: ${prompt}`, above), ...files });
const codesOf = (outcome) => (Array.isArray(outcome) ? outcome.map((text) => text.split(" ")[0]) : outcome);

test.each([
  `import { defineRoutine as d } from ${ENTRY}; export default d(${FIELDS});`,
  `import * as r from ${ENTRY}; export default r.defineRoutine(${FIELDS});`,
  `${IMPORT_LINE} const r = defineRoutine(${FIELDS}); export default r;`,
  `${IMPORT_LINE} const f = ${FIELDS} as const; const r: object = defineRoutine(f); export { r as default };`,
  `#!/usr/bin/env node\n"use strict"; ${IMPORT_LINE} import type { X } from "x"; import "./_gone"; type A = 1; export interface B {}; export default (defineRoutine(<any>${FIELDS}!) satisfies X);`,
  `${IMPORT_LINE} export default defineRoutine({ "cron": "0 9 * * *", ["prompt"]: "Go." });`,
])("%s compiles", async (text) => {
  expect(await outcomeOf({ "routines/a.ts": text })).toBe("Go.");
});

test.each([
  ["", "default-export"],
  [`export default ${FIELDS};`, "default-export"],
  [`export default defineRoutine(${FIELDS});`, "default-export"],
  [`import { defineRoutine } from "./_mine"; export default defineRoutine(${FIELDS});`, "default-export"],
  [`import type { defineRoutine } from ${ENTRY}; export default defineRoutine(${FIELDS});`, "default-export"],
  [`export { default } from "./_other";`, "default-export"],
  [`${IMPORT_LINE} export default defineRoutine({ ...${FIELDS} });`, "not-constant"],
  [`${IMPORT_LINE} export default defineRoutine({ cron: "0 9 * * *", prompt: "a", prompt: "b" });`, "not-constant"],
  [`${IMPORT_LINE} export default defineRoutine({ cron: "0 9 * * *", get prompt() { return "a"; } });`, "not-constant"],
  [`${IMPORT_LINE} export default defineRoutine({ cron: "0 9 * * *", prompt }); const prompt = "a";`, "constant-order"],
  [`${IMPORT_LINE} export default defineRoutine({ cron: "0 9 * * *" });`, "field-missing"],
  [`${IMPORT_LINE} const f = { cron: "0 9 * * *", run() {} }; export default defineRoutine(f);`, "field-from-eve"],
  [`${IMPORT_LINE} const a = 1; const a = 2; export default defineRoutine(${FIELDS});`, "syntax-error"],
  [`${IMPORT_LINE} export default defineRoutine({ cron: “0 9 * * *” });`, "syntax-error"],
  [
    `${IMPORT_LINE} import P from "./_p.js" with { type: "text" }; export default defineRoutine(${FIELDS});`,
    "statement",
  ],
  [`${IMPORT_LINE} enum E { A } export default defineRoutine(${FIELDS});`, "statement"],
  [`${IMPORT_LINE} const f = ${FIELDS}; f.prompt = "b"; export default defineRoutine(f);`, "statement"],
  [
    `${IMPORT_LINE} const f = ${FIELDS}; const g = Object.assign(f, {}); export default defineRoutine(f);`,
    "not-constant",
  ],
])("%s is refused as %s", async (text, code) => {
  expect(codesOf(await outcomeOf({ "routines/a.ts": text }))).toEqual([code]);
});

test.each([
  'process.env.P ?? "a"',
  'process.env.P || "a"',
  "`${Date.now()}`",
  "String.raw`a`",
  'true ? "a" : "b"',
  '"a".toUpperCase()',
  '"a"?.trim()',
  '["a", , "b"].join()',
  '[["a"]].join()',
  '"a" + ["b"]',
  '"a" + null',
  '"a" + 1n',
  '"a" + undefined',
  '"a" + /b/',
  '"a" + (2 * 3)',
  'await "a"',
])("the prompt %s is refused at the expression", async (prompt) => {
  expect(await withPrompt(prompt)).toEqual([expect.stringMatching(/^not-constant routines\/a.ts:2:(59|6\d)$/)]);
});

const TABLE = 'const K = "b", T = { a: "Go.", b: { c: ["x", "Go."] }, "d-e": "Go.", 1: "Go." } as const;';

test.each(["T.a", 'T["d-e"]', "T[1]", "T.b.c[1]", "T[K].c[0 + 1]", "(T as any).a!.trim()", "Object.freeze(T).a"])(
  "%s reads a table of constants",
  async (prompt) => {
    expect(await withPrompt(prompt, TABLE)).toBe("Go.");
  },
);

test.each([
  ["T.z", TABLE],
  ["T.b.c[2]", TABLE],
  ["T.constructor.name", TABLE],
  ['T["__proto__"]', TABLE],
  ["T.a[0]", TABLE],
  ["T?.a", TABLE],
  ["T.a", 'import { T } from "./_t";'],
  ["t.T.a", 'import * as t from "./_t";'],
  ['Object.freeze("a")', 'import { Object } from "./_t";'],
])("%s is no entry that can be known", async (prompt, above) => {
  const files = { "routines/_t.ts": 'export const T = { a: "Go." }; T.a = "Stop.";' };
  expect(codesOf(await withPrompt(prompt, above, files))).toEqual(["not-constant"]);
});

test("half a surrogate pair is refused, not replaced", async () => {
  expect(codesOf(await withPrompt('"a\\ud83d"'))).toEqual(["prompt-character"]);
  expect(await withPrompt('"\\ud83d" + `\\ude00`')).toBe("😀");
});

test.each([
  ['import { P } from "../lib/p";', "P", { "lib/p.ts": 'export const P = "Go.";' }],
  ['import { P } from "../lib/p.ts";', "P", { "lib/p.ts": 'const Q = "Go."; export { Q as P };' }],
  ['import { P } from "../lib/p.mjs";', "P", { "lib/p.mts": 'export const P = ["G", "o."].join("");' }],
  ['import P from "./_p.js";', "P", { "routines/_p.js": 'export default "Go.";' }],
  [
    'import * as p from "../lib";',
    "p.P",
    { "lib/index.ts": 'export * from "./p"; export * from "./index";', "lib/p.ts": 'export const P = "Go.";' },
  ],
  [
    'import { P } from "../lib/a";',
    "P",
    {
      "lib/a.ts": 'import { Q } from "./b"; export const P = Q + ".";',
      "lib/b.ts": 'export { R as Q } from "./c";',
      "lib/c.ts": 'export const R = "Go";',
    },
  ],
])("%s is followed, and each file is a source", async (above, prompt, files) => {
  const { manifest } = await compileFiles({
    "routines/a.ts": typescriptRoutine(`cron: "0 9 * * *", prompt: ${prompt}`, above),
    ...files,
  });
  expect(manifest.routines[0].prompt).toBe("Go.");
  expect(Object.keys(manifest.sources)).toEqual(["routines/a.ts", ...Object.keys(files)].sort());
});

test.each([
  ['export let P = "a";', {}, ["not-constant"]],
  ['export declare const P = "a";', {}, ["import-missing"]],
  ['export const Q = "a";', {}, ["import-missing"]],
  ['export const P = ["a"];', {}, ["import-mutable"]],
  ['const l = ["a"]; l.push("b"); export const P = l.join();', {}, ["import-mutable", "import-unreadable"]],
  ["export const P = process.env.P;", {}, ["not-constant", "import-unreadable"]],
  ["export const P = ;", {}, ["syntax-error", "import-unreadable"]],
  ['export { P } from "pkg";', {}, ["import-outside", "import-unreadable"]],
  ['export { P } from "../../p";', {}, ["import-outside", "import-unreadable"]],
  ['export { P } from "./Q";', { "lib/q.ts": 'export const P = "a";' }, ["import-missing", "import-unreadable"]],
  ['export const P = "a";', { "lib/p.js": 'export const P = "b";' }, ["import-ambiguous"]],
  [
    'export * from "./q"; export * from "./r";',
    { "lib/q.ts": "export const P = 1;", "lib/r.ts": "export const P = 2;" },
    ["import-ambiguous"],
  ],
  ['export * from "./q"; export const { P } = other;', { "lib/q.ts": 'export const P = "hidden";' }, ["not-constant"]],
  [
    'import { Q } from "./q"; export const Z = "z", P = Q;',
    { "lib/q.ts": 'import { Z } from "./p"; export const Q = Z;' },
    ["import-cycle", "import-unreadable"],
  ],
  [
    'import { Q } from "./q"; export const P = Q;',
    { "lib/q.ts": 'import { P } from "./p"; export const Q = P;' },
    ["import-cycle", "import-unreadable"],
  ],
])("importing from %s is refused", async (text, files, codes) => {
  expect(codesOf(await withPrompt("P", 'import { P } from "../lib/p.js";', { "lib/p.ts": text, ...files }))).toEqual(
    codes,
  );
});

test.each([0, 2000])("neither a routine nor its import runs, with %i more words in the file", async (words) => {
  const proof = join(tempFolder(), "ran");
  const effect = `process.getBuiltinModule("fs").writeFileSync(${JSON.stringify(proof)}, ""); // ${"word ".repeat(words)}`;
  expect(
    await withPrompt("P", 'import { P } from "./_p";', { "routines/_p.ts": `${effect}\nexport const P = "Go.";` }),
  ).toBe("Go.");
  expect(await withPrompt('"Go."', effect)).toEqual(["statement routines/a.ts:2:1"]);
  expect(existsSync(proof)).toBe(false);
});

test("whatever compiles has the value that running it gives", async () => {
  const pieces = [
    "a",
    " ",
    "é",
    "😀",
    "\\n",
    "\\t",
    "\\\\",
    "\\x41",
    "\\u{1F600}",
    "\\\n",
    "\\\r\n",
    "$",
    "{",
    "\\`",
    "\\'",
    "\\q",
  ];
  const chars = (...more) => fc.string({ unit: fc.constantFrom(...pieces, ...more), maxLength: 4 });
  const key = fc.constantFrom(".a", ".a", '["a"]', ".b", "[1]", "[-0]", '["1"]', "[true]", ".length", ".toString");
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        chars().map((text) => `"${text}"`),
        fc.constantFrom("1", "0.1", "-0", "1e21", "0x1f", "1_000", "-2.50", "true", "false", "c0", "c0", "c1"),
      ),
      fc.tuple(chars("\r\n", "\r"), tie("expression"), chars()).map(([a, b, c]) => `\`${a}\${${b}}${c}\``),
      fc.tuple(tie("expression"), tie("expression")).map(([a, b]) => `${a} + ${b}`),
      fc
        .tuple(tie("expression"), fc.constantFrom("", " as string", " satisfies unknown"))
        .map(([a, b]) => `((${a})${b})`),
      tie("expression").map((a) => `(${a}).trim()`),
      tie("array").map((a) => `${a}.join()`),
      fc.tuple(tie("table"), key).map(([a, b]) => a + b),
      fc.tuple(key, key).map(([a, b]) => `t${a}${b}`),
      fc.tuple(tie("table"), tie("expression")).map(([a, b]) => `${a}[${b}]`),
      fc.tuple(tie("array"), tie("expression")).map(([a, b]) => `${a}.join(${b})`),
    ),
    table: fc.oneof(
      fc.constantFrom("t", "t", "t.b", "Object.freeze(t)"),
      tie("array"),
      fc.tuple(tie("expression"), tie("expression")).map(([a, b]) => `({ a: ${a}, 1: ${b}, "true": 2 })`),
    ),
    array: fc.array(tie("expression"), { maxLength: 3 }).map((items) => `[${items.join(", ")}]`),
  }));
  const scopes = new Scopes(new AgentFolder(tempFolder(), "."), new Map());
  onTestFinished(() => scopes.close());
  let [compiled, withTables] = [0, 0];
  await fc.assert(
    fc.asyncProperty(expression, expression, async (constant, last) => {
      const above = `const c0 = " x ", t = { a: "A", b: ["B", 7], 0: 0.5, 0x1: c0, true: false } as const; const c1 = ${constant};`;
      const text = typescriptRoutine(`cron: "0 9 * * *", prompt: "Go.", labels: { v: "" + (${last}) }`, above);
      const source = createSource("routines/a.ts", "routines/a.ts", text);
      const [draft] = await readDrafts([source], scopes, []);
      if (!draft || draft.problems.length > 0) return;
      compiled++;
      if (/\bt[.[]|\}\)[.[]/.test(last)) withTables++;
      const module = {};
      new Function("module", "require", transformSync(text, { loader: "ts", format: "cjs" }).code)(module, () => ({
        defineRoutine: (fields) => fields,
      }));
      expect(draft.fields.get("labels")).toEqual(module.exports.default.labels);
    }),
    { numRuns: 700 },
  );
  expect(compiled).toBeGreaterThan(100);
  expect(withTables).toBeGreaterThan(10);
});
