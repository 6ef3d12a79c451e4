import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { compileFiles, GITHUB_TOKEN, outcomeOf, placesOf } from "../../fixtures/testing/compile.js";
import {
  AGENT_DIR,
  markdownRoutine,
  tempProject,
  typescriptRoutine,
  writeFiles,
} from "../../fixtures/testing/project.js";
import { Compiler } from "../compiler.js";
import { compileRoutines } from "../index.js";

const including = (names, more = "") => markdownRoutine("0 9 * * *", "Go.", `include: ${names}${more}`);
const withTone = (text, more) => outcomeOf({ "routines/a.md": including("../tone.md", more), "tone.md": text });

test("files follow the prompt in order, are sources, and give the digest of the same text written out", async () => {
  const shared = { "shared/tone.md": "Be brief.\n", "routines/x/_end.MD": "\n# End\n\n---\n\nSign off." };
  const prompt = "Go.\n\nBe brief.\n\n# End\n\n---\n\nSign off.";
  const forms = [
    { "routines/x/a.md": including("[../../shared/tone.md, ./_end.MD]") },
    { "routines/x/a.md": including("\n  - ..\\..\\shared\\tone.md\n  - _end.MD") },
    {
      "routines/x/a.ts": typescriptRoutine(
        'cron: "0 9 * * *", prompt: "Go.", include: ["../../shared/tone.md", "_end.MD"]',
      ),
    },
  ];
  const plain = await compileFiles({ "routines/x/a.md": markdownRoutine("0 9 * * *", prompt) });
  for (const files of forms) {
    const { manifest } = await compileFiles({ ...files, ...shared });
    expect(manifest.routines).toMatchObject([{ prompt, digest: plain.manifest.routines[0].digest }]);
    expect(Object.keys(manifest.sources)).toEqual(Object.keys({ ...files, ...shared }).sort());
  }
});

test.each(["\uFEFFCafé.\r\nGo on.\r\n", "Café.\rGo on.", "\n\n Cafe\u0301. \t\nGo on.\u00a0\n\n"])(
  "an included file saved as %j gives the same prompt",
  async (text) => {
    expect(await withTone(text)).toBe("Go.\n\nCafé.\nGo on.");
  },
);

test.each([
  [`\n\nOne.  \nUse ${GITHUB_TOKEN}.`, "secret tone.md:4:5"],
  ["One.\r\nAsk maria.lopez@gmail.com", "personal-email tone.md:2:5"],
  ["\nOne \u202eowt", "prompt-character tone.md:2:5"],
  ["One\u{E0061}", "prompt-character tone.md:1:4"],
  ["One.\n<!-- openbot-routine:x -->", "prompt-marker tone.md:2:1"],
  [" \n", "prompt-empty tone.md"],
  ["---\ninclude: other.md\n---\nOne.", "include-invalid tone.md:1:1"],
  [Buffer.from("Café", "latin1"), "file-encoding tone.md"],
])("an included file's fault %# is at its own line", async (text, place) => {
  expect(await withTone(text)).toEqual([place]);
});

test("each routine's allow speaks for the files that it includes, and a shared fault is reported once", async () => {
  const files = { "routines/a.md": including("../t.md", "\nallow: email"), "t.md": "Ask maria.lopez@gmail.com" };
  expect((await compileFiles(files)).diagnostics).toEqual([]);
  const more = { "routines/b.md": including("../t.md"), "routines/c.md": including("../t.md") };
  expect(await outcomeOf({ ...files, ...more })).toEqual(["personal-email t.md:1:5"]);
});

test.each([
  ["[../tone.md, ../Tone.md]", "include-missing routines/a.md:3:23", "case"],
  ["tone.md", "include-missing routines/a.md:3:10", 'Write "../tone.md"'],
  ["../../tone.md", "include-outside routines/a.md:3:10", "inside"],
  ["/tone.md", "include-outside routines/a.md:3:10", "inside"],
  ["https://example.com/tone.md", "include-outside routines/a.md:3:10", "inside"],
  ["../agent.ts", "include-invalid routines/a.md:3:10", ".md"],
  ["[../tone.md, .././tone.md]", "include-invalid routines/a.md:3:23", "Remove one"],
  ["a.md", "include-invalid routines/a.md:1:1", "front matter"],
  ["{ a: b }", "field-type routines/a.md:3:1", "include: ["],
])("include: %s is refused", async (names, place, hint) => {
  const { diagnostics } = await compileFiles({ "routines/a.md": including(names), "tone.md": "One.", "agent.ts": "" });
  expect([placesOf(diagnostics), diagnostics[0].hint]).toEqual([[place], expect.stringContaining(hint)]);
});

test("a second compile follows an included file, keeps its warning, and refuses a link on the way to it", async () => {
  const root = tempProject({ "routines/a.md": including("../shared/tone.md") });
  const agent = join(root, AGENT_DIR);
  const compiler = new Compiler({ root });
  const after = async (change) => {
    change();
    await setTimeout(60);
    const { manifest, reports, watched } = await compiler.compile();
    const diagnostics = reports.map(({ diagnostic }) => diagnostic);
    expect({ manifest, diagnostics }).toEqual(await compileRoutines({ root }));
    if (manifest) expect(watched.folders).toContain(join(agent, "shared"));
    return [manifest?.routines[0].prompt, ...placesOf(diagnostics)];
  };
  const write = (text) => () => writeFiles(agent, { "shared/tone.md": text });
  expect(await after(() => {})).toEqual([undefined, "include-missing routines/a.md:3:10"]);
  expect(await after(write("One."))).toEqual(["Go.\n\nOne."]);
  for (const change of [write("{{two}}"), () => {}])
    expect(await after(change)).toEqual(["Go.\n\n{{two}}", "unfilled-template shared/tone.md:1:1"]);
  const link = (path) => () => {
    renameSync(join(agent, path), join(agent, `${path}2`));
    symlinkSync(join(agent, `${path}2`), join(agent, path));
  };
  expect(await after(link("shared"))).toEqual([undefined, "symlink shared"]);
});
