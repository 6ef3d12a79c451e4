import fc from "fast-check";
import { expect, test } from "vitest";
import { compileFiles, outcomeOf } from "../../../fixtures/testing/compile.js";
import { markdownRoutine } from "../../../fixtures/testing/project.js";
import { createSource } from "../../discover/source.js";
import { readHead } from "./head.js";

const routineOf = async (text) => (await compileFiles({ "routines/a.md": text })).manifest?.routines[0];

test.each([
  ["old Mac line ends", '---\rcron: "*/10 * * * *"\r---\r\rCafé.\rGo.\r'],
  ["no last newline or blank line", '---\ncron: "*/10 * * * *"\n---\nCafé.\nGo.'],
  ["blanks everywhere", ' \n\t\n---\t\ncron:   "*/10 * * * *"  \n\n---  \n \n  Café. \t\nGo.\u00a0\n\n'],
  ["an unquoted cron that starts with a star", "---\ncron: */10 * * * * # often\n---\nCafé.\nGo."],
  ["single quotes and comments", "---\n# Why\ncron: '0/10 * * * *'\n---\nCafé.\nGo."],
  ["no-break spaces", '---\ncron:\u00a0"*/10 * * * *"\u00a0\nallow:\n\u00a0\u00a0- email\n---\nCafé.\nGo.'],
  ["no-break spaces after the fences", '---\u00a0\ncron: "*/10 * * * *"\n---\u00a0\nCafé.\nGo.'],
  ["curly quotes", "---\ncron: “*/10 * * * *”\ntimezone: ‘UTC’\n---\nCafé.\nGo."],
  ["a folded scalar", "---\ncron: >\n  */10 * * * *\n---\nCafé.\nGo."],
  ["JSON", '---\n{"cron": "*/10 * * * *", "enabled": true}\n---\nCafé.\nGo.'],
  ["decomposed accents", '---\ncron: "*/10 * * * *"\n---\nCafe\u0301.\nGo.'],
  [
    "the defaults spelled out",
    '---\ncron: "*/10 * * * *"\nenabled: True\ntimezone: UTC\nlabels: {}\nallow: email\n---\nCafé.\nGo.',
  ],
])("%s gives the same routine as a clean file", async (_name, text) => {
  expect(await routineOf(text)).toEqual({
    ...(await routineOf(markdownRoutine("*/10 * * * *", "Café.\nGo."))),
    prompt: "Café.\nGo.",
  });
});

test.each([
  ["", "front-matter-missing 1:1"],
  ["# Title\n---\ncron: x\n---\nGo.", "front-matter-missing 1:1"],
  ["---\ncron: 0 9 * * *\nGo.", "front-matter-unclosed 1:1"],
  ["----\ncron: 0 9 * * *\n---\nGo.", "front-matter-missing 1:1"],
  ["---\ncron: 0 9 * * *\n----\nGo.", "front-matter-unclosed 1:1"],
  ["---\ncron: 0 9 * * *\n--- Go.", "front-matter-unclosed 1:1"],
  ["---\ncron: 0 9 * * *\ndescription: a\0\n---\nGo.", "front-matter-syntax 3:15"],
  ["---", "front-matter-unclosed 1:1"],
  ["---js\n{ cron: process.exit() }\n---\nGo.", "front-matter-language 1:1"],
  ['+++\ncron = "0 9 * * *"\n+++\nGo.', "front-matter-language 1:1"],
  ["---\n---\nGo.", "field-missing 1:1"],
  ['---\ncron:"0 9 * * *"\n---\nGo.', "front-matter-syntax 2:1"],
  ["---\ncron: 0 9 * * *\ncron: 0 8 * * *\n---\nGo.", "front-matter-syntax 3:1"],
  ['---\ncron: !!js/function "x"\n---\nGo.', "front-matter-syntax 2:7"],
  ["---\ncron: &a 0 9 * * *\nlabels: { a: *a }\n---\nGo.", "front-matter-alias 3:14"],
  ["---\ncron: @daily\n---\nGo.", "cron-macro 2:7"],
  ["---\ncron:\n---\nGo.", "field-type 2:1"],
  ["---\ncron: * * * * *\nenabled: no\n---\nGo.", "field-type 3:10"],
  ['---\ncron: 0 9 * * *\nenabled: "false"\n---\nGo.', "field-type 3:11"],
  ["---\ncron: 0 9 * * *\nallow: [secret]\n---\nGo.", "field-type 3:1"],
  ["---\ncron: 0 9 * * *\nlabels: [a]\n---\nGo.", "field-type 3:1"],
  ["---\ncron: 0 9 * * *\nlabels:\n  a: [x]\n---\nGo.", "labels 4:3"],
  ["---\ncron: 0 9 * * *\nlabels:\n  a: b\n  version: 1.10\n---\nGo.", "labels 5:12"],
  ["---\ncron: 0 9 * * *\nlabels: { __proto__: x }\n---\nGo.", "labels 3:22"],
  ['---\ncron: 0 9 * * *\nlabels: { a: "\\e[2J" }\n---\nGo.', "labels 3:15"],
  ["---\ncron: 0 9 * * *\nprompt: Go.\n---\nGo.", "prompt-in-front-matter 3:1"],
  ["---\ncron: 0 9 * * *\nchannel: ops\n---\nGo.", "field-from-eve 3:1"],
  ["---\ncron: 0 9 * * *\n---\n\nOne.\nTwo \u001b[0m", "prompt-character 6:5"],
  ["---\ncron: 0 9 * * *\n---\nOne \u202eowt", "prompt-character 4:5"],
  ["---\ncron: 0 9 * * *\n---\n\n  One.\n <!-- openbot-routine:x -->", "prompt-marker 6:2"],
])("%j is refused: %s", async (text, expected) => {
  expect(await outcomeOf({ "routines/a.md": text })).toEqual([expected.replace(" ", " routines/a.md:")]);
});

test.each(["utf16le", "latin1"])("a file saved as %s is refused by name", async (encoding) => {
  const bytes = Buffer.from(
    `${encoding === "utf16le" ? "\uFEFF" : ""}${markdownRoutine("0 9 * * *", "Café")}`,
    encoding,
  );
  expect(await outcomeOf({ "routines/a.md": bytes })).toEqual(["file-encoding routines/a.md"]);
});

test.each([
  ["Europe/Paris", "Europe/Paris"],
  ["america/new_york", "America/New_York"],
  ["“Asia/Kolkata”", "Asia/Kolkata"],
  ["utc", "UTC"],
])("the zone %s is stored as %s, beside the cron as it was written", async (zone, timezone) => {
  expect(await routineOf(markdownRoutine("0 9 L * *", "Go.", `timezone: ${zone}`))).toMatchObject({
    cron: "0 9 L * *",
    timezone,
  });
});

test.each([
  ["EST", "America/New_York"],
  ["Europe/Pariss", "Europe/Paris"],
  ["+05:30", "/"],
  ["Mars/Olympus", "/"],
])("the zone %s is refused, and the hint has %s", async (zone, hint) => {
  const { diagnostics } = await compileFiles({
    "routines/a.md": markdownRoutine("0 9 * * *", "Go.", `timezone: "${zone}"`),
  });
  expect(diagnostics).toMatchObject([{ code: "timezone", line: 3, hint: expect.stringContaining(hint) }]);
});

test("an unknown field gets the nearest name, and each of Eve's its own message", async () => {
  const more = "enable: true\nschedule: x\nrun: x\nto: x\nchannel: x\ncontent: x\nmarkdown: x";
  const { diagnostics } = await compileFiles({ "routines/a.md": markdownRoutine("0 9 * * *", "Go.", more) });
  expect(diagnostics.slice(0, 2).map(({ hint }) => hint.split("?")[0])).toEqual([
    'Did you mean "enabled"',
    'Did you mean "cron"',
  ]);
  expect(new Set(diagnostics.map(({ message }) => message)).size).toBe(7);
});

test("a file's fences do not depend on the files beside it", async () => {
  const line = fc.constantFrom("---", "---", "--- ", "----", "--- x", "", "cron: 0 9 * * *", "# Go.", "```");
  const texts = fc.array(fc.array(line, { maxLength: 6 }).map((lines) => lines.join("\n")));
  fc.assert(
    fc.property(texts, (all) => {
      const sources = all.map((text) => createSource("a.md", "a.md", text));
      const heads = sources.map(readHead);
      expect(heads.map(({ bodyStart }) => bodyStart)).toEqual(
        all.map((text) => /^\s*--- ?\n(?:.*\n)*?---(?= ?(?:\n|$))/.exec(text)?.[0].length),
      );
    }),
  );
});
