import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { compileFiles, outcomeOf, placesOf } from "../../fixtures/testing/compile.js";
import {
  AGENT_DIR,
  markdownRoutine,
  tempFolder,
  tempProject,
  typescriptRoutine,
} from "../../fixtures/testing/project.js";
import { compileRoutines } from "../index.js";

const md = markdownRoutine();

test("every extension counts, in any case, and litter does not", async () => {
  const litter = [
    "a.md~",
    "#a.md#",
    "a.md.swp",
    "a.md.bak",
    "a.md.orig",
    "Thumbs.db",
    "desktop.ini",
    "~$a.md",
    "4913",
    "Icon\r",
    "a.md:Zone.Identifier",
    "readme.MD",
    "x/README.md",
    "a.spec.js",
    "a.d.ts",
    "_x/y.txt",
    ".git/HEAD",
  ];
  const { manifest } = await compileFiles({
    ...Object.fromEntries(litter.map((name) => [`routines/${name}`, "junk"])),
    ...Object.fromEntries(["b.TS", "c.mts", "d.js", "e.MJS"].map((name) => [`routines/${name}`, typescriptRoutine()])),
    "routines/a.MD": md,
    "routines/test/spec.md": md,
  });
  expect(manifest.routines.map(({ slug }) => slug)).toEqual(["a", "b", "c", "d", "e", "test/spec"]);
});

test("a missing routines folder means no routines", async () => {
  expect(await compileFiles({})).toMatchObject({ manifest: { routines: [] }, diagnostics: [] });
});

test.each([
  ["routines/a.md.txt", "file-type routines/a.md.txt"],
  ["routines/a", "file-type routines/a"],
  ["routines/a.tsx", "file-type routines/a.tsx"],
  ["routines/daily digest.md", "slug-invalid routines/daily digest.md"],
  ["routines/a (1).md", "slug-invalid routines/a (1).md"],
  ["routines/[x]/a.md", "slug-invalid routines/[x]/a.md"],
  ["routines/é.md", "slug-invalid routines/é.md"],
  ["routines/-a.md", "slug-invalid routines/-a.md"],
  ["routines/a.b.md", "slug-invalid routines/a.b.md"],
  ["routines/a\nb.md", "slug-invalid routines/a\nb.md"],
  ["routines/a\\b/c.md", "slug-invalid routines/a\\b"],
  ["routines", "routines-folder routines"],
  ["subagents/a/Schedules/c.md", "subagent-routines subagents/a/Schedules"],
  ["Routines/a.md", "routines-folder Routines"],
  ["subagents/a/subagents/b/routines/c.md", "subagent-routines subagents/a/subagents/b/routines"],
])("%j is not skipped in silence", async (path, expected) => {
  expect(await outcomeOf({ [path]: md })).toEqual([expected]);
});

test("slugs that differ in case collide", async () => {
  expect(await outcomeOf({ "routines/A/x.md": md, "routines/a/X.md": md })).toEqual(["slug-duplicate routines/a/X.md"]);
});

test.each(["routines/link.md", "routines/deep/folder", "routines", "lib", "lib/p.ts"])(
  "a symlink at %s is refused",
  async (path) => {
    const outside = tempFolder({ "p.ts": 'export const P = "x";', "a.md": md });
    const importer = typescriptRoutine('cron: "0 9 * * *", prompt: P', 'import { P } from "../lib/p.js";');
    const root = tempProject(path.startsWith("lib") ? { "routines/a.ts": importer } : {});
    const link = join(root, AGENT_DIR, path);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(path.includes(".") ? join(outside, "p.ts") : outside, link);
    const { manifest, diagnostics } = await compileRoutines({ root });
    expect(manifest).toBeUndefined();
    expect(placesOf(diagnostics)).toContain(`symlink ${path}`);
  },
);

test("a linked agent folder and a pipe are refused, and an editor's lock link is not", async () => {
  const root = tempProject({ "routines/a.md": md });
  const agent = join(root, AGENT_DIR);
  symlinkSync("user@host.1234", join(agent, "routines/.#a.md"));
  expect((await compileRoutines({ root })).diagnostics).toEqual([]);
  execFileSync("mkfifo", [join(agent, "routines/pipe.md")]);
  expect(placesOf((await compileRoutines({ root })).diagnostics)).toEqual(["file-type routines/pipe.md"]);
  renameSync(agent, `${agent}-real`);
  symlinkSync(`${agent}-real`, agent);
  expect(placesOf((await compileRoutines({ root })).diagnostics)).toEqual(["symlink configuration/agent"]);
});

test("a checkout whose path looks like a glob compiles", async () => {
  const top = tempFolder({ [`a [b] (c) {d,e} *!/${AGENT_DIR}/routines/x/a.md`]: md });
  const { manifest } = await compileRoutines({ root: join(top, "a [b] (c) {d,e} *!") });
  expect(manifest.routines.map(({ slug }) => slug)).toEqual(["x/a"]);
});
