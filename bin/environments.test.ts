import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { compileRoutines } from "../compiler/index.js";
import { runCli, startCli } from "../fixtures/testing/cli.js";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../fixtures/testing/project.js";
import { readManifest } from "../runtime/model/read-manifest.js";
import { builtManifest, requireFresh } from "./manifests.js";

const MANIFEST = "dist/routines.manifest.json";
const settings = (production, environment = "staging") => ({
  "package.json": JSON.stringify({
    openbot: {
      routines: { environment: environment ?? undefined, environments: { staging: { channel: "#bots" }, production } },
    },
  }),
});
const POSTING = {
  "routines/a.md": markdownRoutine("0 9 * * *", "Post in {{vars.channel}}.", "include: ../t.md"),
  "t.md": "Be brief.",
};

test("check validates every environment, and a build only its own", async () => {
  const cwd = tempProject(POSTING, settings({}));
  const { code, stdout } = await runCli(["check", "--json"], { cwd });
  expect([code, JSON.parse(stdout).diagnostics]).toMatchObject([
    1,
    [{ message: 'The environment production has no value "channel".' }],
  ]);
  expect((await runCli(["build"], { cwd })).stdout).toContain("1 routine for staging");
  writeFiles(cwd, settings({ channel: "#ops" }, null));
  expect((await runCli(["check"], { cwd })).stdout).toBe("Checked 1 routine in staging, production: no errors.\n");
  expect((await runCli(["check", "--environment", "live"], { cwd })).code).toBe(1);
});

test("a manifest is stale after a change to an included file or to a value of its own environment", async () => {
  const root = tempProject(POSTING, settings({ channel: "#ops" }));
  const file = join(root, MANIFEST);
  await runCli(["build", "--environment", "production"], { cwd: root });
  const manifest = await readManifest(file);
  await expect(requireFresh(manifest, file, { root })).resolves.toBeUndefined();
  await expect(builtManifest(file, { root, environment: "staging" })).rejects.toMatchObject({
    code: "manifest-settings",
  });
  writeFiles(root, settings({ channel: "#other" }));
  await expect(requireFresh(manifest, file, { root })).rejects.toThrow("a value of production");
  writeFiles(join(root, AGENT_DIR), { "t.md": "Be long." });
  await expect(requireFresh(manifest, file, { root })).rejects.toThrow("t.md changed");
});

test("build --watch follows an included file in a folder that comes later, and a value", async () => {
  const cwd = tempProject(
    { "routines/a.md": markdownRoutine("0 9 * * *", "Go.", "include: ../x/y/t.md") },
    settings({ channel: "#ops" }),
  );
  const { child, output } = startCli(["build", "--watch", "--environment", "production"], { cwd });
  onTestFinished(() => child.kill());
  const until = (check) => vi.waitFor(check, { timeout: 15_000 });
  const promptIs = (prompt) =>
    until(async () => expect((await readManifest(join(cwd, MANIFEST))).routines[0].prompt).toBe(prompt));
  await until(() => expect(output.stderr).toContain("include-missing"));
  for (const word of ["In", "To"]) {
    writeFiles(join(cwd, AGENT_DIR), { "x/y/t.md": `${word} {{vars.channel}}.` });
    await promptIs(`Go.\n\n${word} #ops.`);
  }
  writeFiles(cwd, settings({ channel: "#new" }));
  await promptIs("Go.\n\nTo #new.");
});

test("diff compares the base's environment, gives cadences and no prompt, and writes the job summary", async () => {
  const others = {
    "routines/b_x.md": markdownRoutine("0 9 * * *"),
    "routines/c.md": markdownRoutine(),
    "routines/d.md": markdownRoutine(),
  };
  const cwd = tempProject({ ...POSTING, ...others }, settings({ channel: "#ops" }));
  await runCli(["build", "--environment", "production"], { cwd });
  expect((await runCli(["diff", MANIFEST], { cwd })).stdout).toBe("No routine changed in production.\n");
  rmSync(join(cwd, AGENT_DIR, "routines/c.md"));
  writeFiles(join(cwd, AGENT_DIR), {
    "t.md": "Be long.",
    "routines/b_x.md": markdownRoutine("0 9,21 * * *", undefined, "timezone: America/New_York\ndescription: Twice"),
    "routines/e.md": markdownRoutine("0 9 L * *", "Go.", "environments: staging"),
  });
  expect(JSON.parse((await runCli(["diff", MANIFEST, "--json"], { cwd })).stdout)).toEqual({
    changes: [
      { slug: "a", change: "changed", fields: ["prompt"] },
      { slug: "b_x", change: "changed", fields: ["cron", "timezone", "description"] },
      { slug: "c", change: "removed" },
      { slug: "e", change: "added" },
    ],
  });
  writeFiles(cwd, { summary: "Earlier." });
  const { code, stdout } = await runCli(["diff", MANIFEST], {
    cwd,
    env: { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: "summary" },
  });
  expect([code, stdout]).toEqual([
    0,
    `~ a  changed: prompt
    At 09:00, every day (UTC): 30 runs a month
~ b_x  changed: cron, timezone, description
    was At 09:00, every day (UTC): 30 runs a month
    now At 09:00 and 21:00, every day (America/New_York): 61 runs a month
- c  removed
    At 09:00, Monday through Friday (UTC): 22 runs a month
+ e  added
    At 09:00, on the last day of the month (UTC): switched off

1 added, 2 changed, 1 removed in production. Runs a month, in all: 113, from 104.
`,
  ]);
  const summary = readFileSync(join(cwd, "summary"), "utf8");
  expect(summary).toMatch(
    /^Earlier\.\n### Routines\n.*\| `b_x` \| changed: cron.*\(America\/New\\_York\): 61 runs a month \|\n/s,
  );
  expect(summary).not.toMatch(/Be long|#ops|Prepare/);
  expect(JSON.parse((await runCli(["diff", "none.json", "--json"], { cwd })).stdout).error.code).toBe(
    "manifest-missing",
  );
});

test("diff shows no line of a prompt, not even with a warning", async () => {
  const cwd = tempProject({ "routines/a.md": markdownRoutine("0 9 * * *", "Count the herons on {{date}}.") });
  await runCli(["build"], { cwd });
  const { stderr } = await runCli(["diff", MANIFEST], { cwd });
  expect([stderr.includes("routines/a.md:5:21"), stderr.includes("herons")]).toEqual([true, false]);
});

test("a manifest whose environments only a plugin option gave is not called stale", async () => {
  const root = tempProject(POSTING);
  const { manifest } = await compileRoutines({ root, environment: "live", environments: { live: { channel: "#a" } } });
  await expect(requireFresh(manifest, join(root, MANIFEST), { root })).rejects.toMatchObject({
    code: "manifest-settings",
    hint: expect.stringMatching(/move them to package\.json.*--allow-stale/),
  });
});
