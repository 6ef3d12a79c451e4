import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../fixtures/testing/cli.js";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../fixtures/testing/project.js";
import { startTilde } from "../fixtures/testing/tilde.js";

test("an older commit's job cannot switch a routine back on, unless it is told to roll back", async () => {
  const [tilde, cwd] = [
    await startTilde(),
    tempProject({ "routines/a.md": markdownRoutine() }, { ".gitignore": "dist" }),
  ];
  const git = (line, env) =>
    execFileSync(
      "git",
      ["-c", "user.name=x", "-c", "user.email=x@example.com", "-c", "commit.gpgsign=false", ...line.split(" ")],
      {
        cwd,
        env: { PATH: process.env.PATH, ...env },
        stdio: "pipe",
      },
    );
  const commit = (day) => [git("add -A"), git("commit -m x", { GIT_COMMITTER_DATE: `2027-01-0${day}T10:00:00+05:30` })];
  const deploy = async (...flags) => {
    await runCli(["build"], { cwd });
    const { code, stdout } = await runCli(["deploy", "--json", ...flags], { cwd, env: tilde.env });
    return [JSON.parse(stdout).error?.code ?? code, tilde.routine("a").enabled];
  };
  git("init");
  expect(await deploy()).toEqual([0, true]);
  commit(1);
  writeFiles(join(cwd, AGENT_DIR), { "routines/a.md": markdownRoutine(undefined, undefined, "enabled: false") });
  commit(2);
  expect(await deploy()).toEqual([0, false]);
  git("checkout HEAD~");
  expect(await deploy()).toEqual(["revision-older", false]);
  expect(await deploy("--allow-stale")).toEqual([0, true]);
  writeFileSync(join(cwd, ".git/config"), "[broken");
  expect(await deploy()).toEqual(["revision-unreadable", true]);
});
