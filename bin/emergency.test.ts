// status, runs and stop as an emergency finds them: with a broken source, or none.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startAgent } from "../fixtures/testing/agent.js";
import { runCli } from "../fixtures/testing/cli.js";
import { manifestOf } from "../fixtures/testing/manifest.js";
import { AGENT_DIR, markdownRoutine, tempFolder, tempProject, writeFiles } from "../fixtures/testing/project.js";
import { deployTo, startTilde } from "../fixtures/testing/tilde.js";

async function start(files = {}, settings = {}, now = Date.now()) {
  const tilde = await startTilde({ now });
  tilde.agent.endpoint_url = "https://agent.example/";
  await deployTo(tilde, manifestOf([{ slug: "a" }, { slug: "b" }], settings));
  const project = tempProject(files);
  const cli = (line, cwd = project) => runCli(line.split(" "), { cwd, env: tilde.env });
  const json = async (line, cwd) => {
    const { code, stdout } = await cli(`${line} --json`, cwd);
    return { code, ...JSON.parse(stdout) };
  };
  const on = () => ["a", "b"].filter((slug) => tilde.routine(slug).enabled);
  return { tilde, project, cli, json, on };
}

test("with one file broken, status, runs and stop answer, and say what they go by", async () => {
  const { tilde, cli, json, on } = await start({ "routines/c.md": "---\ncron: 0 9 * * *\nPurple: elephants\n" });
  await startAgent(tilde);
  await tilde.runNow("a").ended;
  const status = await cli("status --check");
  expect(status).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("2 routines, not compared with the source: all is well."),
    stderr: expect.stringMatching(/routines\/c\.md.*stamps alone/),
  });
  expect(status.stderr).not.toMatch(/purple/i);
  expect(await json("runs a")).toMatchObject({ runs: [{ status: "completed" }], withoutSource: expect.any(String) });
  expect((await cli("run a")).stderr).toContain("pass --deployed");
  expect([(await cli("stop a")).stdout, on()]).toEqual([expect.stringMatching(/stopped +a\n/), ["b"]]);
  expect(await json("status --check")).toMatchObject({ code: 1, routines: [{ health: "attention" }, {}] });
});

test("with no checkout, the only installation is meant, and one of several must be named", async () => {
  const { tilde, json, on } = await start();
  const nowhere = tempFolder();
  expect(await json("status --check", nowhere)).toMatchObject({ code: 0, target: { installation: "my-agent" } });
  expect([(await json("stop b", nowhere)).code, on()]).toEqual([0, ["a"]]);
  await deployTo(tilde, manifestOf([{ slug: "theirs" }], { installation: "fork" }));
  expect((await json("stop --all", nowhere)).error.message).toContain('"fork" and "my-agent"');
  expect(await json("stop --all --installation my-agent", nowhere)).toMatchObject({
    code: 0,
    routines: [{ result: "stopped" }, { result: "already-off" }],
  });
  expect([on(), tilde.routine("theirs").enabled]).toEqual([[], true]);
});

test("a project with environments need not name one, and stop refuses a wrong one", async () => {
  const { project, json, on } = await start({ "routines/a.md": markdownRoutine() }, { environment: "production" });
  const openbot = { routines: { environments: { staging: {}, production: {} } } };
  writeFiles(project, { "package.json": JSON.stringify({ name: "my-agent", openbot }) });
  expect(await json("status")).toMatchObject({ code: 0, withoutSource: expect.stringContaining("--environment") });
  expect([(await json("stop a --environment staging")).code, on()]).toEqual([1, ["a", "b"]]);
  expect([(await json("stop a")).code, on()]).toEqual([0, ["b"]]);
});

test("stop guesses neither at which routines nor, with unreadable settings, at which agent", async () => {
  const { project, json, on } = await start();
  expect([(await json("stop")).code, (await json("stop a --all")).code]).toEqual([2, 2]);
  writeFileSync(join(project, "package.json"), "<<<<<<< HEAD");
  expect([(await json("stop --all")).error.hint, on()]).toEqual([expect.stringContaining("--agent-id"), ["a", "b"]]);
  expect([(await json("stop --all --agent-id factory")).code, on()]).toEqual([0, []]);
});

test("--check and doctor pass once a routine is removed and off, and a miss is shown in its zone", async () => {
  const zoned = '---\ncron: "0 9 * * *"\ntimezone: Asia/Kolkata\n---\nWork.\n';
  const { tilde, project, cli, json } = await start({ "routines/a.md": markdownRoutine() }, {}, Date.now() - 3 * 864e5);
  const then = tilde.state.now;
  tilde.state.now = Date.now();
  await cli("build");
  await deployTo(tilde, manifestOf([{ slug: "a", cron: "1 1 1 1 *" }]));
  await cli("deploy");
  expect([(await json("status --check")).code, (await json("doctor")).code]).toEqual([0, 0]);
  writeFiles(join(project, AGENT_DIR), { "routines/z.md": zoned });
  tilde.state.now = then;
  await deployTo(tilde, manifestOf([{ slug: "z", cron: "0 9 * * *", timezone: "Asia/Kolkata", prompt: "Work." }]));
  expect(await cli("status --check")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/z: Its last tick was missed\..*\n.* 09:00 Asia\/Kolkata \(03:30 UTC\)/),
  });
  expect((await cli("runs z")).stdout).toMatch(/09:00 Asia\/Kolkata \(03:30 UTC\) +schedule +missed \(not-fired\)/);
});
