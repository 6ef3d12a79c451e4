import { createHash } from "node:crypto";
import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import canonicalize from "canonicalize";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { compileFiles, placesOf } from "../fixtures/testing/compile.js";
import { authoredCrons } from "../fixtures/testing/crons.js";
import { AGENT_DIR, markdownRoutine, tempProject, typescriptRoutine, writeFiles } from "../fixtures/testing/project.js";
import { Compiler } from "./compiler.js";
import { AgentFolder } from "./discover/agent-folder.js";
import { compileRoutines } from "./index.js";

const { cases } = JSON.parse(readFileSync("fixtures/cases/authoring.json", "utf8"));
const sha256 = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

describe("the authoring cases", () => {
  test.each(cases.filter(({ prompts }) => prompts))("$name compiles", async ({ files, prompts }) => {
    const { manifest, diagnostics } = await compileFiles(files);
    expect(diagnostics).toEqual([]);
    expect(Object.fromEntries(manifest.routines.map(({ slug, prompt }) => [slug, prompt]))).toEqual(prompts);
  });

  test.each(cases.filter(({ errorIn }) => errorIn))("$name is refused", async ({ files, errorIn, line }) => {
    const { manifest, diagnostics } = await compileFiles(files);
    expect(manifest).toBeUndefined();
    expect(diagnostics).toEqual([
      expect.objectContaining({
        severity: "error",
        file: expect.stringContaining(errorIn),
        hint: expect.any(String),
        ...(line && { line }),
      }),
    ]);
  });
});

test("the manifest has the documented shape and digests", async () => {
  const source = markdownRoutine("0 9 * * MON-FRI", "Hello.", "labels: { b: x, a: y }");
  const { manifest } = await compileFiles({ "routines/a.md": `\uFEFF${source.replaceAll("\n", "\r\n")}` });
  const body = {
    version: 1,
    agentId: "factory",
    agentDir: "configuration/agent",
    installation: "my-agent",
    routines: [
      {
        slug: "a",
        cron: "0 9 * * 1-5",
        timezone: "UTC",
        prompt: "Hello.",
        enabled: true,
        labels: { a: "y", b: "x" },
        source: "routines/a.md",
        digest: sha256(
          '{"agentId":"factory","cron":"0 9 * * 1-5","enabled":true,"labels":{"a":"y","b":"x"},"prompt":"Hello.","slug":"a","timezone":"UTC"}',
        ),
      },
    ],
    sources: { "routines/a.md": sha256(source) },
  };
  expect(JSON.stringify(manifest)).toBe(JSON.stringify({ ...body, digest: sha256(canonicalize(body)) }));
});

test("routines sort by code unit, and the bytes do not depend on the folder", async () => {
  const files = Object.fromEntries(
    ["b", "B1", "a/z", "a-b", "a", "10", "9"].map((slug) => [`routines/${slug}.md`, markdownRoutine()]),
  );
  const [{ manifest }, other] = [await compileFiles(files), await compileFiles(files)];
  expect(manifest.routines.map(({ slug }) => slug)).toEqual(["10", "9", "B1", "a", "a-b", "a/z", "b"]);
  expect(JSON.stringify(other.manifest)).toBe(JSON.stringify(manifest));
  const { digest, ...body } = manifest;
  expect(digest).toBe(sha256(canonicalize(body)));
});

test("both forms of one routine have one digest", async () => {
  const text = fc.string({
    unit: fc.constantFrom(..."ab #*`$\\{}\"'\t\n-:é", "e\u0301", "\r\n", "\n---\n", "😀", "\u00a0"),
  });
  const labels = fc.dictionary(fc.stringMatching(/^[a-z0-9]{1,5}$/), fc.stringMatching(/^[ -~]{0,6}$/), { maxKeys: 3 });
  await fc.assert(
    fc.asyncProperty(authoredCrons, text, fc.boolean(), labels, async ({ text: cron }, body, enabled, pairs) => {
      const prompt = `${body}x${body}`;
      const more = `enabled: ${enabled}\nlabels: ${JSON.stringify(pairs)}`;
      const markdown = await compileFiles({ "routines/a.md": markdownRoutine(cron, prompt, more) });
      const typescript = await compileFiles({
        "routines/a.ts": typescriptRoutine(JSON.stringify({ cron, prompt, enabled, labels: pairs }).slice(1, -1)),
      });
      expect(markdown.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
      expect(typescript.manifest.routines[0].digest).toBe(markdown.manifest.routines[0].digest);
    }),
  );
});

test("one run reports every bad file, and one bad cron fails the whole build", async () => {
  const { manifest, diagnostics } = await compileFiles({
    "routines/a.md": markdownRoutine("61 9 * * *", " ", "enable: false"),
    "routines/b.ts": typescriptRoutine("cron: now(), prompt: 1"),
    "routines/c.md": markdownRoutine(),
    "routines/d.txt": "",
    "schedules/e.md": "",
  });
  expect(manifest).toBeUndefined();
  expect(placesOf(diagnostics)).toEqual([
    "cron-range routines/a.md:2:8",
    "field-unknown routines/a.md:3:1",
    "prompt-empty routines/a.md:4:1",
    "not-constant routines/b.ts:2:38",
    "field-type routines/b.ts:2:53",
    "file-type routines/d.txt",
    "schedules-folder schedules",
    "front-matter-missing schedules/e.md:1:1",
  ]);
});

test("a second compile reads only what changed, and equals a cold one", async () => {
  const root = tempProject({
    "routines/a.md": markdownRoutine(),
    "routines/b.ts": typescriptRoutine('cron: "0 9 * * *", prompt: P', 'import { P } from "../lib/p";'),
    "routines/c.ts": typescriptRoutine(),
    "lib/p.ts": 'export const P = "One.";',
  });
  const agent = join(root, AGENT_DIR);
  const compiler = new Compiler({ root });
  const read = vi.spyOn(AgentFolder.prototype, "read");
  const readAfter = async (change) => {
    change();
    await setTimeout(60);
    const cold = await compileRoutines({ root });
    read.mockClear();
    const { manifest, reports } = await compiler.compile();
    expect([manifest, reports.map(({ diagnostic }) => diagnostic)]).toEqual([cold.manifest, cold.diagnostics]);
    return read.mock.calls.flat();
  };
  expect(await readAfter(() => {})).toHaveLength(4);
  expect(await readAfter(() => {})).toEqual([]);
  expect(await readAfter(() => writeFiles(agent, { "routines/a.md": markdownRoutine("0 8 * * 1-5") }))).toEqual([
    "routines/a.md",
  ]);
  expect(await readAfter(() => writeFiles(agent, { "lib/p.ts": 'export const P = "Two.";' }))).toEqual([
    "routines/b.ts",
    "lib/p.ts",
  ]);
  expect(await readAfter(() => writeFiles(agent, { "lib/p.js": "" }))).toEqual(["routines/b.ts"]);
  expect(await readAfter(() => rmSync(join(agent, "lib/p.js")))).toEqual(["routines/b.ts"]);
  expect(await readAfter(() => renameSync(join(agent, "routines/c.ts"), join(agent, "routines/d.ts")))).toEqual([
    "routines/d.ts",
  ]);
  expect(
    await readAfter(() => writeFiles(root, { "package.json": '{"openbot":{"routines":{"agentId":"other"}}}' })),
  ).toHaveLength(4);
  read.mockRestore();
});
