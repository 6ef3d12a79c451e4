import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { refusal } from "../fixtures/connect-simulator/http.js";
import { ACCOUNT } from "../fixtures/connect-simulator/state.js";
import { PROFILES } from "../fixtures/connect-simulator/switches.js";
import { runCli, startCli } from "../fixtures/testing/cli.js";
import { reachConnect, startConnect } from "../fixtures/testing/connect.js";
import { markdownRoutine, tempFolder, tempProject } from "../fixtures/testing/project.js";
import { startRunner } from "../fixtures/testing/runner.js";
import { HOUR_MS } from "../runtime/base/time.js";
import * as library from "../runtime/entries/deploy.js";
import { fileRunStore } from "../runtime/entries/endpoint.js";

const PROMPT = "Count the {{purple}} elephants of Zanzibar.";
/** Its last tick was half an hour ago, so none passes while a test runs. */
const hourly = () => `${(new Date().getUTCMinutes() + 30) % 60} * * * *`;

async function start(switches = {}) {
  const tilde = await startConnect({ now: Date.now() - HOUR_MS, switches });
  const cwd = tempProject({
    "routines/a.md": markdownRoutine(hourly(), PROMPT),
    "routines/long.md": markdownRoutine("0 0 29 2 *", `${PROMPT}\n`.repeat(300)),
  });
  const store = tempFolder();
  const agent = startRunner(tilde, { store: fileRunStore(store) });
  const cli = (line, env = {}) => runCli(line.split(" "), { cwd, env: { ...tilde.env, ...env } });
  const json = async (line, env) => {
    const { code, stdout } = await cli(`${line} --json`, env);
    return { code, ...JSON.parse(stdout) };
  };
  /** Fires the tick of half an hour ago, to an agent whose clock is then. */
  const tick = async () => {
    const now = Date.now();
    const { ended } = tilde.tick("a");
    vi.setSystemTime(tilde.state.now);
    await ended.finally(() => vi.useRealTimers());
    tilde.state.now = now;
  };
  await cli("build");
  return { tilde, agent, cwd, store, cli, json, tick };
}

test.each(PROFILES)("with the %s switches, a routine is deployed, run, watched and stopped", async (_, switches) => {
  const { tilde, agent, cli, json, tick } = await start(switches);
  const { stdout } = await cli("deploy");
  expect(stdout).toContain(tilde.access.url);
  expect(stdout).toMatch(/create +long [\s\S]*stored compressed[\s\S]*Deployed: 2 changes/);
  await tick();
  expect(await json("status --check")).toMatchObject({
    code: 0,
    routines: [
      { slug: "a", health: "healthy", lastRun: { status: "completed" } },
      { slug: "long", health: "healthy" },
    ],
  });
  expect(await json("doctor")).toMatchObject({ code: 0 });

  expect((await cli("run long --follow")).code).toBe(0);
  expect(agent.turns[1].prompt).toContain(`${PROMPT}\n`.repeat(300));
  agent.handler = () => ({ finishReason: "length" });
  expect(await cli("run a --follow")).toMatchObject({ code: 1, stdout: expect.stringContaining("token limit") });
  expect((await json("runs a")).runs).toMatchObject([
    { trigger: "manual", status: "failed", reason: "length" },
    { trigger: "schedule", status: "completed" },
  ]);

  expect([(await cli("stop a")).code, tilde.routine("a").enabled]).toEqual([0, false]);
  expect([(await cli("deploy")).code, tilde.routine("a").enabled]).toEqual([1, false]);
  expect([(await cli("deploy --resume")).code, tilde.routine("a").enabled]).toEqual([0, true]);
});

test("a tick that finds the agent offline fails status and doctor", async () => {
  const { tilde, cli, json, tick } = await start();
  await cli("deploy");
  tilde.agent.online = false;
  await tick();
  expect((await json("doctor")).checks.filter(({ ok }) => !ok)).toMatchObject([{ name: "agent" }]);
  expect((await cli("run a")).code).toBe(1);
  tilde.agent.online = true;
  expect(await json("status --check")).toMatchObject({
    code: 1,
    routines: [{ health: "failing" }, { health: "healthy" }],
  });
  expect((await json("runs a")).runs).toMatchObject([{ status: "missed", error: expect.stringContaining("offline") }]);
});

test("with no ingress token, deploy and stop work, and the rest say why they do not", async () => {
  const { cli, tick } = await start({ issuesIngressTokens: false });
  expect((await cli("deploy")).code).toBe(0);
  await tick();
  for (const line of ["status --check", "runs a", "run a", "doctor"]) {
    const { code, stdout, stderr } = await cli(line);
    expect([line, code, stdout + stderr]).toEqual([line, 1, expect.stringContaining("ingress token")]);
  }
  expect((await cli("stop --all")).code).toBe(0);
});

test("settings for both APIs are refused before any call", async () => {
  const { tilde, json } = await start();
  const { code, error } = await json("deploy", { TILDE_TEAM_ID: "team" });
  expect([code, error.message, tilde.calls]).toEqual([1, expect.stringMatching(/TILDE_URL.*TILDE_TEAM_ID/), []]);
});

test("no prompt, key, token or reasoning reaches any output", { timeout: 180_000 }, async () => {
  const { tilde, agent, cwd, store, cli, tick } = await start();
  const planted = () => `${PROMPT} ${ACCOUNT.apiKey} ${[...tilde.state.tokens.keys()].at(-1)} I think of marmalade.`;
  agent.handler = async (ctx) => {
    await ctx.reason(`routine-failed (marmalade): ${planted()}`);
    throw new Error(planted());
  };
  const seen = [await cli("deploy")];
  await tick();
  tilde.routine("a").lastError = planted();
  tilde.chat(planted(), [...tilde.state.threads.values()][0]);
  tilde.add({ name: "a copy", prompt: tilde.routine("a").prompt });
  const ui = startCli(["ui", "--json"], { cwd, env: tilde.env });
  onTestFinished(() => ui.child.kill());
  const { url } = await vi.waitFor(() => JSON.parse(ui.output.stdout), { timeout: 20_000 });
  const manifest = await library.readManifest(join(cwd, "dist/routines.manifest.json"));
  const view = async (call) => {
    const init = { method: call.startsWith("run&") ? "POST" : "GET", headers: { "x-routines-view": "1" } };
    return (await fetch(`${url}&routines-call=${call}`, init)).text();
  };
  expect(JSON.parse(await view("overview")).rows[0]).toMatchObject({ slug: "a", lastRun: { status: "failed" } });

  const everything = async () => {
    for (const line of ["status", "runs a", "run a --follow --deployed", "doctor", "stop long", "deploy --resume"])
      seen.push(...(await Promise.all([cli(line), cli(`${line} --json`)])));
    for (const call of ["overview", "overview&slug=a", `run&slug=a&key=${`${seen.length}`.padEnd(16, "k")}`])
      seen.push(await view(call));
    const options = reachConnect(tilde);
    const calls = [
      library.planRoutines(manifest, options),
      library.routineStatus(manifest, options),
      library.routineRuns(manifest, "a", options),
      library.runRoutine(manifest, "a", options),
    ];
    seen.push(await Promise.allSettled(calls));
  };
  await everything();
  for (const spared of [/Agent|Token|ListRoutines/, /Agent/]) {
    tilde.edit("long", { enabled: true, threadTitle: "Drifted" });
    tilde.intercept = ({ operation }) => (spared.test(operation) ? undefined : refusal("invalid_argument", planted()));
    await everything();
  }

  const stored = readdirSync(store).map((name) => readFileSync(join(store, name), "utf8"));
  const text = inspect([seen, ui.output, agent.logs, stored], {
    depth: null,
    maxStringLength: null,
    maxArrayLength: null,
  });
  const compressed = tilde.routine("long").prompt.slice(-40, -10);
  expect(text).toContain("withheld");
  for (const secret of [
    "purple",
    "elephants",
    "Zanzibar",
    "marmalade",
    compressed,
    ACCOUNT.apiKey.slice(-8),
    ...tilde.state.tokens.keys(),
  ])
    expect(text).not.toContain(secret);
});
