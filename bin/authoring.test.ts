import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CLI, runCli, startCli, startProcess } from "../fixtures/testing/cli.js";
import {
  AGENT_DIR,
  markdownRoutine,
  tempFolder,
  tempProject,
  typescriptRoutine,
  writeFiles,
} from "../fixtures/testing/project.js";

const MANIFEST = "dist/routines.manifest.json";
const json = async (args, cwd) => {
  const { code, stdout } = await runCli([...args, "--json"], { cwd });
  return [code, JSON.parse(stdout)];
};

test("build writes the manifest from any folder of the project, and a failed one removes it", async () => {
  const cwd = tempProject({ "routines/digest.md": markdownRoutine() });
  const built = await json(["build"], join(cwd, AGENT_DIR));
  expect(built).toEqual([0, { digest: JSON.parse(readFileSync(join(cwd, MANIFEST))).digest, diagnostics: [] }]);
  writeFiles(join(cwd, AGENT_DIR), { "routines/digest.md": markdownRoutine("0 0 9 * * 1-5") });
  expect(await runCli(["build"], { cwd, env: { FORCE_COLOR: "1" } })).toEqual({
    code: 1,
    stdout: "1 error in 1 file. There is no manifest.\n",
    stderr: `error[cron-field-count]: A cron has five fields, but this one has six.
  configuration/agent/routines/digest.md:2:8
  2 | cron: "0 0 9 * * 1-5"
    |        ^^^^^^^^^^^^^
  hint: Routines have no seconds field. Write "0 9 * * 1-5".

`,
  });
  expect(existsSync(join(cwd, MANIFEST))).toBe(false);
});

test("check writes nothing, and annotates the line under GitHub Actions", async () => {
  const cwd = tempProject({ "routines/a.md": markdownRoutine() });
  expect([await json(["check"], cwd), existsSync(join(cwd, "dist"))]).toEqual([[0, { diagnostics: [] }], false]);
  writeFiles(join(cwd, AGENT_DIR), {
    "routines/a.md": markdownRoutine("@daily"),
    "routines/b,\n::error::##[x]\u001b%.md": "",
  });
  const env = { GITHUB_ACTIONS: "true", GITHUB_WORKSPACE: join(cwd, "..") };
  for (const command of ["check", "build"]) {
    const { stdout, stderr } = await runCli([command], { cwd, env });
    const [first, second] = `${stdout}${stderr}`.match(/^\s*::.*/gm);
    expect(first).toMatch(
      /^::error file=routines-\w+\/configuration\/agent\/routines\/a.md,line=2,col=8,title=cron-macro::Tilde .*%0AWrite "0 0 \* \* \*".$/,
    );
    expect(second).toContain("b%2C%0A%3A%3Aerror%3A%3A");
    expect(["\u001b", "##["].filter((text) => `${stdout}${stderr}`.includes(text))).toEqual([]);
  }
  expect(JSON.parse((await runCli(["check", "--json"], { cwd, env })).stdout).diagnostics).toHaveLength(2);
});

test("list gives the cadence in words and the runs after a time, in UTC whatever the machine's zone", async () => {
  const cwd = tempProject({
    "routines/a.md": markdownRoutine(),
    "routines/b.md": markdownRoutine("0 0 1 * *", "Go.", "enabled: false"),
  });
  const args = ["list", "--from", "2027-01-01T09:00", "--next", "2", "--tz", "Asia/Tokyo"];
  const options = { cwd, env: { TZ: "America/New_York" } };
  expect(JSON.parse((await runCli([...args, "--json"], options)).stdout).routines).toEqual([
    {
      slug: "a",
      cron: "0 9 * * 1-5",
      timezone: "UTC",
      description: "At 09:00, Monday through Friday (UTC)",
      enabled: true,
      nextRuns: ["2027-01-04T09:00:00.000Z", "2027-01-05T09:00:00.000Z"],
    },
    {
      slug: "b",
      cron: "0 0 1 * *",
      timezone: "UTC",
      description: "At 00:00, on day 1 of the month (UTC)",
      enabled: false,
      nextRuns: [],
    },
  ]);
  expect((await runCli(args, options)).stdout).toMatch(/Mon 2027-01-04 09:00 UTC +Mon 4 Jan, 18:00 Asia\/Tokyo/);
});

test.each([
  ["nonsense"],
  ["build", "--nope"],
  ["build", "extra"],
  ["list", "--next", "-1"],
  ["list", "--from", "2027-02-30"],
  ["list", "--from", "01/02/2027"],
  ["list", "--tz", "Mars"],
  ["run"],
  ["deploy", "--api-key", "k"],
])("%s %s %s is wrong usage", async (...args) => {
  expect(await json(args, tempProject())).toEqual([2, { error: { code: "usage", message: expect.any(String) } }]);
});

test("--help names every command, under both bins", async () => {
  const other = await startProcess(process.execPath, [CLI.replace("cli.cjs", "cli-routine.cjs"), "--help"]).done;
  for (const { code, stdout } of [await runCli(["--help"]), other]) {
    expect([code, stdout.match(/(?<=^ {2})[a-z]+/gm).join(" ")]).toEqual([
      0,
      "build check list diff new migrate deploy status runs run stop doctor ui help",
    ]);
  }
});

test("build --watch follows new folders, a failure and a folder that comes back", async () => {
  const cwd = tempProject();
  const { child } = startCli(["build", "--watch"], { cwd });
  onTestFinished(() => child.kill());
  const slugs = () =>
    existsSync(join(cwd, MANIFEST)) && JSON.parse(readFileSync(join(cwd, MANIFEST))).routines.map(({ slug }) => slug);
  const after = (files, expected) => {
    writeFiles(join(cwd, AGENT_DIR), files);
    return vi.waitFor(() => expect(slugs()).toEqual(expected), { timeout: 15_000 });
  };
  await after({}, []);
  await after({ "routines/x/y/a.ts": typescriptRoutine() }, ["x/y/a"]);
  rmSync(join(cwd, "configuration"), { recursive: true });
  await after({}, false);
  await after({ "routines/x/y/b.md": markdownRoutine() }, ["x/y/b"]);
  await after({ "routines/x/y/c.md": markdownRoutine() }, ["x/y/b", "x/y/c"]);
});

describe("new", () => {
  test("writes a routine that compiles and is switched off, and never overwrites one", async () => {
    const cwd = tempProject();
    expect(await json(["new", "reports/weekly", "--cron", "0 8 * * MON"], cwd)).toEqual([
      0,
      { file: `${AGENT_DIR}/routines/reports/weekly.md` },
    ]);
    expect((await json(["new", "b", "--ts"], cwd))[1].file).toMatch(/b\.ts$/);
    for (const slug of ["b", "B", "reports/weekly.md"])
      expect(await json(["new", slug], cwd)).toMatchObject([1, { error: { code: "slug-duplicate" } }]);
    expect((await json(["list"], cwd))[1].routines).toMatchObject([
      { slug: "b", enabled: false },
      { slug: "reports/weekly", cron: "0 8 * * 1", enabled: false },
    ]);
  });

  test("keeps the extension that it is given", async () => {
    expect(await json(["new", "a.mjs"], tempProject())).toEqual([0, { file: `${AGENT_DIR}/routines/a.mjs` }]);
  });

  test("makes no second agent folder beside Eve's, nor one under a mistyped root", async () => {
    const cwd = tempFolder({ "package.json": "{}", "agent/routines/real.md": markdownRoutine() });
    for (const flags of [[], ["--root", "nope"]])
      expect(await json(["new", "a", ...flags], cwd)).toMatchObject([1, { error: { code: "agent-dir-missing" } }]);
    expect(readdirSync(cwd)).toEqual(["agent", "package.json"]);
  });

  test.each([["../a"], ["_a"], ["README"], ["a b"], ["a", "--cron", '0 9 * * *"']])("refuses %s", async (...args) => {
    const cwd = tempProject();
    expect([(await json(["new", ...args], cwd))[0], readdirSync(join(cwd, AGENT_DIR))]).toEqual([1, []]);
  });
});

test("migrate lists what it moved and what it left, and exits 1 if anything is left", async () => {
  const cwd = tempProject({
    "schedules/a.md": markdownRoutine(),
    "schedules/b.md": markdownRoutine("0 9 * * *", "Go.", "timezone: JST"),
  });
  expect((await runCli(["check"], { cwd })).stderr).toContain("openbot routine migrate");
  const { code, stdout, stderr } = await runCli(["migrate"], { cwd });
  expect([code, stdout, stderr]).toEqual([
    1,
    expect.stringMatching(/schedules\/a.md -> .*routines\/a.md/),
    expect.stringContaining("Asia/Tokyo"),
  ]);
  writeFiles(join(cwd, AGENT_DIR), { "schedules/b.md": markdownRoutine() });
  expect([(await runCli(["migrate"], { cwd })).code, (await runCli(["check"], { cwd })).code]).toEqual([0, 0]);
});

test("new writes a zone, and list gives its runs in that zone with UTC beside, and the summary", async () => {
  const cwd = tempProject({
    "routines/b.md": markdownRoutine("0 9 * * *", "Go.", "timezone: America/New_York\ndescription: The note"),
  });
  expect((await runCli(["new", "a", "--ts", "--timezone", "asia/kolkata"], { cwd })).stdout).toContain(
    "(Asia/Kolkata)",
  );
  expect(await json(["new", "c", "--timezone", "EST"], cwd)).toMatchObject([1, { error: { code: "timezone" } }]);
  const args = ["list", "--from", "2027-03-13", "--next", "2"];
  expect((await json(args, cwd))[1].routines).toMatchObject([
    { slug: "a", timezone: "Asia/Kolkata" },
    {
      description: "At 09:00, every day (America/New_York)",
      summary: "The note",
      nextRuns: ["2027-03-13T14:00:00.000Z", "2027-03-14T13:00:00.000Z"],
    },
  ]);
  expect((await runCli(args, { cwd })).stdout).toMatch(
    /Sun 2027-03-14 09:00 America\/New_York \(13:00 UTC\)\n {2}The note\n$/,
  );
});

test("under its own bin, a message names that command", async () => {
  const cwd = tempProject({ "schedules/a.md": markdownRoutine() });
  for (const args of [["check"], ["check", "--json"], ["migrate"]]) {
    const { stdout, stderr } = await startProcess(
      process.execPath,
      [CLI.replace(/cli(?=\.\w+$)/, "cli-routine"), ...args],
      { cwd },
    ).done;
    expect(`${stdout}${stderr}`.match(/openbot.routine(?= )/g)).toEqual(["openbot-routine"]);
  }
});

test("under its own bin, a user's text stays as it is written", async () => {
  const fields = "description: Like openbot routine list";
  const cwd = tempProject({
    "routines/a.md": markdownRoutine("0 9 * * *", "Run openbot routine status {{now}}.", fields),
  });
  const { stdout, stderr } = await startProcess(
    process.execPath,
    [CLI.replace(/cli(?=\.\w+$)/, "cli-routine"), "list"],
    { cwd },
  ).done;
  expect([stdout, stderr]).toEqual([
    expect.stringContaining("Like openbot routine list"),
    expect.stringContaining("| Run openbot routine status {{now}}."),
  ]);
});

test("migrate counts only the files that stay in schedules/, and gives advice that empties it", async () => {
  const cwd = tempProject(
    {
      "schedules/a.ts": 'import { X } from "../lib.js";\nexport default { cron: "0 9 * * *", content: X };',
      "lib.ts": "export const X = process.env.X;",
      "schedules/notes.txt": "Notes.",
      "schedules/b.md": markdownRoutine("0 9 * * *", "Go.", "environments: [live]"),
    },
    { "package.json": JSON.stringify({ openbot: { routines: { environments: { live: {} } } } }) },
  );
  const { stdout, stderr } = await runCli(["migrate"], { cwd });
  expect(stdout).toMatch(/Moved 1 schedule\..*2 files left/s);
  expect(stderr).toMatch(/notes\.txt\n.*Move or remove it/);
});
