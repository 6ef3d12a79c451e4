import { readFileSync } from "node:fs";
import { rules as preset } from "@secretlint/secretlint-rule-preset-recommend";
import { describe, expect, test } from "vitest";
import { CREDENTIAL_EXAMPLES, SECRETLINT_EXAMPLES } from "./examples/credentials.js";
import { RANDOM } from "./examples/examples.js";
import { GUESS_EXAMPLES } from "./examples/guesses.js";
import { PERSONAL_EXAMPLES } from "./examples/personal.js";
import { FAMILIES, scanTexts } from "./scan.js";
import { CUES, RULE_PREFIX } from "./secretlint.js";

const EXAMPLES = { ...CREDENTIAL_EXAMPLES, ...SECRETLINT_EXAMPLES, ...GUESS_EXAMPLES, ...PERSONAL_EXAMPLES };
const OUR_IDS = FAMILIES.flatMap(({ rules }) => rules.map(({ id }) => id));
const findingsIn = async (text) => (await scanTexts([text]))[0];
const rulesIn = async (text) => (await findingsIn(text)).map(({ rule }) => rule);

describe.each(Object.entries(EXAMPLES))("%s", (id, { finds, passes }) => {
  test.each(finds)("finds %j", async (text) => {
    expect(await rulesIn(text)).toEqual([id]);
    expect(await rulesIn(`Début — first line.\n${text}\n\nLast line.`)).toEqual([id]);
  });

  test.each(passes)("passes %j", async (text) => {
    expect(await rulesIn(text)).toEqual([]);
  });
});

test("every rule has examples of both sorts, and its place in the docs", () => {
  const exemplified = Object.keys(EXAMPLES).filter((id) => EXAMPLES[id].finds.length && EXAMPLES[id].passes.length);
  expect(exemplified.sort()).toEqual([...OUR_IDS, ...Object.keys(CUES).map((name) => `secretlint/${name}`)].sort());
  const page = readFileSync(new URL("../../docs/scan.md", import.meta.url), "utf8");
  expect([...OUR_IDS, "secret-constant", ...Object.keys(CUES)].filter((id) => !page.includes(`\`${id}\``))).toEqual([]);
});

test("each of secretlint's rules runs, or is left out for a reason", () => {
  const leftOut = {
    basicauth: "url-login finds these, and can be waived",
    "database-connection-string": "url-login finds these, and can be waived",
    gcp: "it reads only .json and .p12 files, and private-key finds their keys",
    "filter-comments": "it would let a comment switch the scan off",
  };
  expect(preset.map(({ meta }) => meta.id.slice(RULE_PREFIX.length)).sort()).toEqual(
    Object.keys({ ...CUES, ...leftOut }).sort(),
  );
});

test.each([
  ["The password is summer-2027.", "summer-2027"],
  ["Pwd=Xk29fjw8Lq0z;Encrypt=true", "Xk29fjw8Lq0z"],
  [`Authorization: Token ${RANDOM}, then`, RANDOM],
  [`${"redis"}://app:Xk29fjw8:(q7@host.io`, "Xk29fjw8:(q7"],
  [`${"https"}://app:s3cr3t@Pw@acme.io`, "s3cr3t@Pw"],
  ["Ask 'jane@acme.io'", "jane@acme.io"],
  ["Call +1 (415) 555-2671.", "+1 (415) 555-2671"],
])("the finding in %j is all of %j", async (text, value) => {
  expect((await findingsIn(text)).map(({ start, end }) => text.slice(start, end))).toEqual([value]);
});

test("a value of two waivable kinds is found as both", async () => {
  expect(await rulesIn("password: 4111111111111111")).toEqual(["password", "card"]);
});

test("scans that run at once keep their own findings", async () => {
  const texts = [1, 2, 3].map((count) => `${" ".repeat(count * 40)}${"Call +44 20 7123 4958. ".repeat(count)}`);
  expect((await Promise.all(texts.map(findingsIn))).map(({ length }) => length)).toEqual([1, 2, 3]);
});
