import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, runCli, startCli, startProcess } from "../fixtures/testing/cli.js";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../fixtures/testing/project.js";
import { readManifest } from "../runtime/entries/deploy.js";

/** A built project of some megabytes, whose source has changed since. */
async function outdated() {
  const cwd = tempProject(
    Object.fromEntries(
      Array.from({ length: 100 }, (_, index) => [
        `routines/r${index}.md`,
        markdownRoutine("0 9 * * *", "word ".repeat(12_000)),
      ]),
    ),
  );
  await runCli(["build"], { cwd });
  writeFiles(join(cwd, AGENT_DIR), { "routines/new.md": markdownRoutine() });
  return { cwd, dist: join(cwd, "dist"), file: join(cwd, "dist/routines.manifest.json") };
}

/** Root ignores permissions unless it gives up the right to. */
function withoutPrivilege(args) {
  const drop = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const [command, ...rest] = [...drop, process.execPath, CLI, "routine", ...args];
  return [command, rest];
}

test("a write that runs out of room is a clear error, and leaves nothing", async () => {
  const { cwd, dist } = await outdated();
  const { code, stderr } = await startProcess(
    "sh",
    ["-c", 'trap "" XFSZ; ulimit -f 100; exec "$@"', "sh", process.execPath, CLI, "routine", "build"],
    { cwd },
  ).done;
  expect([code, stderr, readdirSync(dist)]).toEqual([
    1,
    expect.stringMatching(/manifest-unwritable.*Cannot write .*EFBIG/),
    [],
  ]);
});

test("in a read-only folder, the error says that the old manifest is out of date", async () => {
  const { cwd, dist } = await outdated();
  chmodSync(dist, 0o555);
  onTestFinished(() => chmodSync(dist, 0o755));
  const { code, stderr } = await startProcess(...withoutPrivilege(["build"]), { cwd }).done;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/EACCES.*out of date/)]);
  expect((await runCli(["deploy"], { cwd })).stderr).toContain("manifest-stale");
});

test("an unreadable folder or file fails the build, so that no routine vanishes", async () => {
  const cwd = tempProject({ "routines/x/a.md": markdownRoutine(), "routines/b.md": markdownRoutine() });
  const chmod = (mode) => execFileSync("chmod", [mode, "x", "b.md"], { cwd: join(cwd, AGENT_DIR, "routines") });
  chmod("000");
  onTestFinished(() => chmod("755"));
  const { stdout } = await startProcess(...withoutPrivilege(["check", "--json"]), { cwd }).done;
  expect(JSON.parse(stdout).diagnostics.map(({ code }) => code)).toEqual(["file-unreadable", "file-unreadable"]);
});

test("a build killed in mid-write leaves no torn manifest, and none that would deploy stale", async () => {
  const { cwd, dist, file } = await outdated();
  const { child, done } = startCli(["build"], { cwd });
  const watcher = watch(dist, () => child.kill("SIGKILL"));
  await done;
  watcher.close();
  const isNew = existsSync(file) && (await readManifest(file)).routines.length === 101;
  expect((await runCli(["deploy"], { cwd })).stderr).toMatch(
    isNew ? /credentials-missing/ : /manifest-(?:stale|missing)/,
  );
});

test("several builds at once all succeed, and leave one whole manifest", async () => {
  const { cwd, dist, file } = await outdated();
  const results = await Promise.all([1, 2, 3].map(() => runCli(["build"], { cwd })));
  expect([results.map(({ code }) => code), readdirSync(dist)]).toEqual([[0, 0, 0], ["routines.manifest.json"]]);
  expect((await readManifest(file)).routines).toHaveLength(101);
});
