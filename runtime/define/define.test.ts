import fc from "fast-check";
import { expect, test } from "vitest";
import { authoredCrons } from "../../fixtures/testing/crons.js";
import { linkPackages } from "../../fixtures/testing/example.js";
import { IMPORT_LINE, tempFolder } from "../../fixtures/testing/project.js";
import { typeErrors } from "../../fixtures/testing/typecheck.js";
import { parseCron } from "../cadence/parse.js";
import { defineRoutine } from "./define.js";

/** The editor's message for each set of fields, or "". */
function messagesFor(fieldSets) {
  const lines = fieldSets.map((fields) => `defineRoutine({ ${fields} });`);
  const folder = tempFolder({
    "a.mts": `${IMPORT_LINE} declare const s: string, n: number, b: boolean;\n${lines.join("\n")}`,
  });
  linkPackages(folder);
  const errors = typeErrors(folder, ["a.mts"]);
  expect(errors.filter(([, line]) => line === 1)).toEqual([]);
  return fieldSets.map((_, index) => errors.find(([, line]) => line === index + 2)?.[2] ?? "");
}
const withCron = (cron) => `cron: ${cron}, prompt: "Go."`;

test("it passes its argument through", () => {
  const routine = { cron: "0 9 * * *", prompt: "Go." };
  expect(defineRoutine(routine)).toBe(routine);
});

test("the editor gives a readable reason for what is wrong, and lets the rest pass", () => {
  const cases = [
    [withCron('"0 9 * *"'), "A cron has five fields (minute, hour, day, month, weekday), but this one has 4"],
    [withCron('"0 0 9 * * 1"'), "but this one has 6"],
    [withCron('""'), "but this one has 0"],
    [withCron('"0 24 * * *"'), "24 is out of range: the hour takes 0 to 23"],
    [withCron('"0,5-61 9 * * *"'), "61 is out of range: the minute"],
    [withCron('"0 9 * * MON-FRY"'), "Unknown name 'FRY': the weekday takes 0 to 7 or SUN to SAT"],
    [withCron('"@daily"'), "Macros are not supported"],
    [withCron('"*/90 * * * *"'), "A step of 90 does not fit the minute"],
    [withCron('"0 9 1 * MON"'), "not both"],
    ['cron: "0 9 * * *"', "'prompt' is missing"],
    ['cron: "0 9 * * *", prompt: " \\n"', "The prompt is empty"],
    [`${withCron("s")}, enable: false`, "Did you mean to write 'enabled'?"],
    [`${withCron("s")}, timezone: "EST"`, "an Area/Location name such as Europe/Paris"],
    [`${withCron("s")}, overlap: "queue"`, '"skip"'],
    [`${withCron("s")}, allow: ["secret"]`, "Allowed"],
    ...['"Europe/Paris"', '"america/argentina/salta"', '"utc"', "s"].map((zone) => [
      `${withCron("s")}, timezone: ${zone}`,
      "",
    ]),
    [
      `${withCron("s")}, description: "A note", include: ["./_a.md"], environments: ["live"], overlap: "allow", allow: "example-secret"`,
      "",
    ],
    [`${withCron("s")}, async run() {}`, "A routine has no run handler"],
    [`${withCron("s")}, channel: "ops"`, "A routine has no channel"],
    ['cron: s, content: "Go."', "Rename content to prompt"],
    ...["s", "`${n} 9 * * *`", "`0 9 ${s}`", '"0 9 " + s', 'b ? "0 9 * * *" : "0 8 * * *"'].map((cron) => [
      withCron(cron),
      "",
    ]),
    [
      'cron: s, prompt: `\n  Go ${s}`, labels: { a: "b" }, allow: ["email"], enabled: b, timezone: "UTC"'.replace(
        "\n",
        "\\n",
      ),
      "",
    ],
    [`cron: s, prompt: "${" ".repeat(3000)}Go."`, ""],
  ];
  expect(messagesFor(cases.map(([fields]) => fields))).toEqual(
    cases.map(([, words]) => (words ? expect.stringContaining(words) : "")),
  );
});

test("the types never refuse a cron that the compiler accepts", () => {
  const spaced = fc
    .tuple(authoredCrons, fc.constantFrom(" ", " ", "  ", "\t", "\u00a0", " \n"))
    .map(([{ text }, gap]) => gap + text.replaceAll(" ", gap));
  const noise = fc.string({ unit: fc.constantFrom(..."001267*,-/", "sUn", "Dec"), maxLength: 5 });
  const odd = fc.tuple(noise, fc.nat(4)).map(([text, index]) => ["*", "*", "*", "*", "*"].with(index, text).join(" "));
  const longest = [
    `${"1,".repeat(250)}1 * * * *`,
    `${"0".repeat(500)}1 * * * *`,
    `*${" ".repeat(500)}* * * *`,
    "*/60 */24 */31 */12 *",
    "0 0 * * */7",
  ];
  const accepted = [...fc.sample(spaced, 300), ...fc.sample(odd, 3000), ...longest].filter((cron) => {
    try {
      return parseCron(cron);
    } catch {
      return false;
    }
  });
  expect(accepted.length).toBeGreaterThan(500);
  const messages = messagesFor(accepted.map((cron) => withCron(JSON.stringify(cron))));
  expect(accepted.filter((_, index) => messages[index])).toEqual([]);
});
