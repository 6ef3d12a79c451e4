import { expect, test } from "vitest";
import { compileFiles, GITHUB_TOKEN, outcomeOf } from "../../fixtures/testing/compile.js";
import { markdownRoutine, tempProject, typescriptRoutine } from "../../fixtures/testing/project.js";
import { Compiler } from "../compiler.js";
import { formatReport } from "../diagnostics/format.js";
import { RANDOM } from "./examples/examples.js";

test("allow lets through its own kind only, and is not in the manifest", async () => {
  const text = (more, prompt) => ({ "routines/a.md": markdownRoutine("0 9 * * *", prompt, more) });
  const { manifest } = await compileFiles(text("allow: [email]", "jane@acme.io"));
  expect(JSON.stringify(manifest)).not.toContain("allow");
  expect(await outcomeOf(text("allow: [email]", `jane@acme.io  \n\ne\u0301 +14155552671 ${GITHUB_TOKEN}`))).toEqual([
    "personal-phone routines/a.md:8:4",
    "secret routines/a.md:8:17",
  ]);
  expect(await outcomeOf(text(`labels: { owner: jane@acme.io, api_key: ${RANDOM} }`, "Go."))).toEqual([
    "personal-email routines/a.md:3:18",
    "secret routines/a.md:3:41",
  ]);
});

test.each([
  ["the prompt", "a.md", markdownRoutine("0 9 * * *", `Use ${GITHUB_TOKEN} for jane@acme.io`)],
  ["the cron", "a.md", markdownRoutine(`${GITHUB_TOKEN} * * * *`)],
  ["a field's name", "a.md", markdownRoutine("0 9 * * *", "Go.", `${GITHUB_TOKEN}: x`)],
  ["broken YAML", "a.md", markdownRoutine("0 9 * * *", "Go.", `x: !${GITHUB_TOKEN} jane@acme.io`)],
  ["a file with no front matter", "a.md", `Use ${GITHUB_TOKEN}`],
  [
    "the line of another error",
    "a.ts",
    typescriptRoutine(`cron: "x", allow: "email", prompt: "jane@acme.io\\n${GITHUB_TOKEN}"`),
  ],
  ["a file that does not parse", "a.ts", typescriptRoutine(`prompt: "a\\n${GITHUB_TOKEN}" oops`)],
  [
    "pieces",
    "a.ts",
    typescriptRoutine(`cron: "x", prompt: "${GITHUB_TOKEN.slice(0, 4)}" + "${GITHUB_TOKEN.slice(4)}"`),
  ],
  ["a fallback", "a.ts", typescriptRoutine(`cron: "0 9 * * *", prompt: process.env.P ?? "${GITHUB_TOKEN}"`)],
])("a secret in %s is never printed", async (_name, file, text) => {
  const { reports } = await new Compiler({ root: tempProject({ [`routines/${file}`]: text }) }).compile();
  expect(reports.length).toBeGreaterThan(0);
  expect(JSON.stringify(reports) + reports.map((report) => formatReport(report))).not.toMatch(
    new RegExp(`${GITHUB_TOKEN.slice(6, 16)}|jane`),
  );
});

test.each([
  [
    "repeated with no word before it",
    "a.md",
    markdownRoutine("0 9 * * *", `Use password: ${RANDOM.slice(0, 11)}, as in mysql -p${RANDOM.slice(0, 11)}`),
  ],
  [
    "as a password's fallback",
    "a.ts",
    typescriptRoutine(undefined, `const P = process.env.P ?? "${RANDOM.slice(0, 11)}";`),
  ],
  ["as a fallback", "a.ts", typescriptRoutine(undefined, `const K: string = process.env.K ?? "${RANDOM}";`)],
  [
    "known by its constant's name",
    "a.ts",
    typescriptRoutine('cron: "0 9 * * *", prompt: `Call it with ${API_KEY}`', `const API_KEY = "${RANDOM}";`),
  ],
])("a secret of no known shape, %s, fails the build and is not printed", async (_name, file, text) => {
  const { reports, manifest } = await new Compiler({ root: tempProject({ [`routines/${file}`]: text }) }).compile();
  expect([manifest, JSON.stringify(reports).includes(RANDOM.slice(0, 8))]).toEqual([undefined, false]);
});

test.each([
  ["API_KEY", RANDOM, true],
  ["dbPasswordProd", "Tr0ub4dor3x", true],
  ["REPORT_KEY", "reports/2026/q1-k8s-costs.csv", false],
  ["SHEET_KEY", RANDOM, false],
])("the constant %s = %j, two imports away, is a secret: %s", async (name, value, isSecret) => {
  const { diagnostics } = await compileFiles({
    "routines/a.ts": typescriptRoutine('cron: "0 9 * * *", prompt: HOW', 'import { HOW } from "../how";'),
    "how.ts": 'import { IT } from "./it"; export const HOW = `Call it with ${IT}.`;',
    "it.ts": `const ${name} = "${value}"; export { ${name} as IT };`,
  });
  expect(diagnostics.map(({ code }) => code)).toEqual(isSecret ? ["secret"] : []);
});
