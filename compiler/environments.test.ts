import { expect, test } from "vitest";
import { compileFiles, GITHUB_TOKEN, placesOf } from "../fixtures/testing/compile.js";
import { markdownRoutine, tempProject, typescriptRoutine, writeFiles } from "../fixtures/testing/project.js";
import { Compiler } from "./compiler.js";
import { formatReport } from "./diagnostics/format.js";
import { compileRoutines } from "./index.js";

const TWO = { staging: { channel: "#bots" }, production: { channel: "#ops" } };
const settings = (routines) => ({ "package.json": JSON.stringify({ name: "a", openbot: { routines } }, null, 2) });
const routine = (prompt, fields) => ({ "routines/a.md": markdownRoutine("0 9 * * *", prompt, fields) });
const compile = (files, routines, options) =>
  compileRoutines({ root: tempProject(files, settings(routines)), ...options });
/** The first value is on line 8 of package.json. */
async function outcomeWith(values, files) {
  const { manifest, diagnostics } = await compile(files, { environment: "live", environments: { live: values } });
  return diagnostics.length > 0 ? placesOf(diagnostics) : manifest.routines[0].prompt;
}

test("the setting chooses the values, an option overrides it, and the manifest names the environment", async () => {
  const files = {
    ...routine("Post in {{vars.channel}}, `{{ vars.channel }}`.", "include: _end.md"),
    "routines/_end.md": "Only {{\tvars.channel\u00a0}}.",
    "routines/b.ts": typescriptRoutine(
      'cron: "0 9 * * *", prompt: "{{vars." + "channel}}", environments: ["production"]',
    ),
    "routines/c.md": markdownRoutine("0 9 * * *", "Go.", "environments: production\nenabled: false"),
  };
  const both = { environment: "staging", environments: TWO };
  expect(await compile(files, both)).toMatchObject({
    diagnostics: [],
    manifest: {
      environment: "staging",
      routines: [
        { prompt: "Post in #bots, `#bots`.\n\nOnly #bots." },
        { prompt: "#bots", enabled: false },
        { enabled: false },
      ],
    },
  });
  expect((await compile(files, both, { environment: "production" })).manifest).toMatchObject({
    environment: "production",
    routines: [{ enabled: true }, { prompt: "#ops", enabled: true }, { enabled: false }],
  });
});

test("a routine keeps its digest under a description, the default overlap and zone, and environments", async () => {
  const routineOf = async (compiling) => (await compiling).manifest.routines[0];
  const plain = await routineOf(compileFiles(routine("Go.")));
  const fields = "description: The note\noverlap: skip\ntimezone: UTC\nenvironments: [staging]\ninclude: []";
  const described = await routineOf(compile(routine("Go.", fields), { environment: "staging", environments: TWO }));
  expect(described).toEqual({ ...plain, description: "The note" });
  const overlapping = await routineOf(compileFiles(routine("Go.", "overlap: allow")));
  expect([overlapping.overlap, overlapping.digest === plain.digest]).toEqual(["allow", false]);
});

test.each([
  [{ a: "{{vars.b}} $& $1", b: "x" }, "{{vars.a}}", "{{vars.b}} $& $1"],
  [{ a: "One. \r\nCafe\u0301", b: "" }, "{{vars.a}} {{vars.b}}\nGo. {{vars.b}}", "One.\nCafé\nGo."],
  [{ budget: "5" }, "Spend ${{vars.budget}}.", "Spend $5."],
  [
    { a: "x" },
    "One.\nTwo {{vars.b}} {{vars.constructor}}",
    ["value-missing routines/a.md:6:5", "value-missing routines/a.md:6:16"],
  ],
  [{ a: "#ops" }, "In ${{ vars.a }}.", ["value-doubtful routines/a.md:5:5"]],
  [{ a: "#ops" }, "In {{{vars.a}}}.", ["value-doubtful routines/a.md:5:5"]],
  [{ a: "{{ vars.a }}", b: "1" }, '${{ vars.a }} {"b": {{vars.b}}}', '${{ vars.a }} {"b": 1}'],
  [{ a: "x" }, "{{var.a}}", ["unfilled-template routines/a.md:5:1"]],
  [{ a: "" }, "{{vars.a}}", ["prompt-empty routines/a.md:5:1"]],
  [{ a: "x\u001b" }, "Go {{vars.a}}", ["prompt-character package.json:8:17"]],
  [{ a: "<!-- openbot" }, "Go {{vars.a}}-routine:x -->", ["prompt-marker package.json:8:17"]],
  [{ a: "x", b: `Use ${GITHUB_TOKEN}` }, "{{vars.a}} {{vars.b}} {{vars.b}}", ["secret package.json:9:21"]],
  [{ a: GITHUB_TOKEN }, "Nothing uses it.", ["secret package.json:8:17"]],
  [{ a: GITHUB_TOKEN.slice(0, 9), b: GITHUB_TOKEN.slice(9) }, "{{vars.a}}{{vars.b}}", ["secret package.json:8:17"]],
  [{ password: "Tq7vLm29xKd4" }, "Sign in with {{vars.password}}.", ["secret package.json:8:24"]],
  [{ a: "Tq7vLm29xKd4" }, "The password is {{vars.a}}", ["secret package.json:8:17"]],
  [{ a: "Tq7vLm29xKd4" }, "The password is:\n\n{{vars.a}}", ["secret package.json:8:17"]],
  [{ a: "long ".repeat(99) }, `{{vars.a}}\nUse ${GITHUB_TOKEN}`, ["secret routines/a.md:6:5"]],
  [{ a: "maria.lopez@gmail.com" }, "Ask {{vars.a}}", ["personal-email package.json:8:17"]],
])("values %# obey the rules of a prompt, at their own place", async (values, prompt, outcome) => {
  expect(await outcomeWith(values, routine(prompt))).toEqual(outcome);
});

test("a routine's allow speaks for the values that it uses", async () => {
  const a = "maria.lopez@gmail.com";
  expect(await outcomeWith({ a }, routine("Ask {{vars.a}}", "allow: email"))).toBe(`Ask ${a}`);
});

test("a description is scanned", async () => {
  expect(await outcomeWith({}, routine("Go.", `description: ${GITHUB_TOKEN}`))).toEqual(["secret routines/a.md:3:14"]);
});

test("no frame shows a secret value, and a later compile takes a changed one", async () => {
  const withValue = (a) => settings({ environment: "live", environments: { live: { a } } });
  const root = tempProject(routine("Use {{vars.a}}"), withValue(GITHUB_TOKEN));
  const compiler = new Compiler({ root });
  const text = (await compiler.compile()).reports.map((report) => formatReport(report)).join();
  expect(text).toMatch(/The value a of live holds .*"a": "\*+"/s);
  expect(text).not.toContain(GITHUB_TOKEN.slice(4, 12));
  for (const value of ["one", "two"]) {
    writeFiles(root, withValue(value));
    expect((await compiler.compile()).manifest.routines[0].prompt).toBe(`Use ${value}`);
  }
});

test.each([
  [{ environments: TWO }, "", "environment-required package.json", "staging, production"],
  [{ environments: TWO, environment: "prod" }, "", "environment-unknown package.json", 'Did you mean "production"?'],
  [{ environments: TWO, environment: "toString" }, "", "environment-unknown package.json", "staging, production"],
  [{ environment: "staging" }, "", "environment-unknown package.json", "has none"],
  [{}, "environments: [staging]", "environment-unknown routines/a.md:3:16", "has none"],
  [
    { environments: TWO, environment: "staging" },
    "environments: [staging, live]",
    "environment-unknown routines/a.md:3:25",
    "staging, production",
  ],
  [{ environments: ["staging"] }, "", "settings-invalid package.json", "for instance"],
  [{ environments: {} }, "", "settings-invalid package.json", "for instance"],
  [{ environments: { a: "b" } }, "", "settings-invalid package.json", "for instance"],
  [{ environments: { "a b": {} } }, "", "settings-invalid package.json", "letters"],
  [{ environments: { a: { "b.c": "" } } }, "", "settings-invalid package.json", "letters"],
  [{ environments: { a: { days: 30 } } }, "", "settings-invalid package.json", "quotes"],
])("%j with %j is refused", async (routines, fields, place, hint) => {
  const { manifest, diagnostics } = await compile(routine("Go.", fields), routines);
  expect([manifest, placesOf(diagnostics), diagnostics[0].hint]).toEqual([
    undefined,
    [place],
    expect.stringContaining(hint),
  ]);
});

test("many warnings in a shared file hide no error in it", async () => {
  const including = (fields) => markdownRoutine("0 9 * * *", "Go.", `include: _t.md\n${fields}`);
  const waiving = Array.from({ length: 30 }, (_, index) => [`routines/a${index}.md`, including("allow: email")]);
  const files = {
    ...Object.fromEntries(waiving),
    "routines/z.md": including(""),
    "routines/_t.md": "In ${{ vars.a }}.\nAsk maria.lopez@gmail.com",
  };
  expect(await outcomeWith({ a: "#ops" }, files)).toEqual([
    "value-doubtful routines/_t.md:1:5",
    "personal-email routines/_t.md:2:5",
  ]);
});
