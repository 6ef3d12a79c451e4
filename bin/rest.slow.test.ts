import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ACCOUNT } from "../fixtures/rest-simulator/state.js";
import { NEVER, startAgent, streamOf } from "../fixtures/testing/agent.js";
import { runCli, startCli } from "../fixtures/testing/cli.js";
import { AGENT_DIR, markdownRoutine, tempFolder, tempProject, writeFiles } from "../fixtures/testing/project.js";
import { startTilde } from "../fixtures/testing/tilde.js";

async function start(files = { "routines/a.md": markdownRoutine() }) {
  const [tilde, cwd] = [await startTilde(), tempProject(files)];
  const agent = await startAgent(tilde, { timeoutMs: 8000 });
  const cli = (line, env = {}) => runCli(line.split(" "), { cwd, env: { ...tilde.env, ...env } });
  const json = async (line, env) => {
    const { code, stdout } = await cli(`${line} --json`, env);
    return { code, ...JSON.parse(stdout) };
  };
  const edit = (changes) => writeFiles(join(cwd, AGENT_DIR), changes);
  await cli("build");
  return { tilde, agent, cwd, cli, json, edit };
}

describe("deploy", () => {
  test("shows a plan that a person can review, and --dry-run writes nothing", async () => {
    const { tilde, cli, cwd, edit } = await start({
      "routines/a.md": markdownRoutine(),
      "routines/old.md": markdownRoutine(),
    });
    expect((await cli("deploy")).stdout).toMatch(/Deployed: 2 changes\.\n$/);
    rmSync(join(cwd, AGENT_DIR, "routines/old.md"));
    edit({ "routines/a.md": markdownRoutine("0 8 * * 0", "New."), "routines/b.md": markdownRoutine("*/5 * * * *") });
    await cli("build");
    tilde.calls = [];
    expect(await cli("deploy --dry-run --prune")).toEqual({
      code: 0,
      stderr: "",
      stdout: `Org org-sim, team team-sim, agent factory, installation my-agent

  delete  old  removed from the source
  update  a    cron, prompt  (its source changed)
               from: At 09:00, Monday through Friday (UTC)
               to:   At 08:00, only on Sunday (UTC)
  create  b    Every 5 minutes (UTC)

Plan: 1 create, 1 update, 1 delete, 0 no-op, 0 retain.
Dry run: nothing was written.
`,
    });
    expect(tilde.writes).toEqual([]);
  });

  test("refuses a stale manifest, from any folder, and needs no source", async () => {
    const { tilde, cwd, json, edit } = await start();
    const file = join(cwd, "dist/routines.manifest.json");
    edit({ "routines/a.md": markdownRoutine("0 8 * * *") });
    expect(await json("deploy")).toMatchObject({
      code: 1,
      error: { code: "manifest-stale", message: expect.stringContaining("routines/a.md changed") },
    });
    expect((await runCli(["deploy", file], { cwd: tempFolder(), env: tilde.env })).stderr).toContain("manifest-stale");
    edit({ "routines/a.md": "broken" });
    expect([(await json("deploy")).error.code, tilde.calls]).toEqual(["manifest-stale", []]);
    expect(await json("deploy --allow-stale")).toMatchObject({ code: 0, actions: [{ action: "create", slug: "a" }] });
    const alone = { cwd: tempFolder({ "m.json": readFileSync(file) }), env: tilde.env };
    expect((await runCli(["deploy", "m.json"], alone)).stdout).toContain("1 no-op");
  });

  test.each([
    [{ TILDE_API_KEY: "" }, "TILDE_API_KEY is not set"],
    [{ TILDE_API_KEY: "wrong-Zq81" }, "refused TILDE_API_KEY"],
    [{ TILDE_ORG_ID: "other" }, "TILDE_ORG_ID"],
    [{ TILDE_TEAM_ID: "team\n" }, "TILDE_TEAM_ID ends in a newline"],
  ])("with %j names the variable", async (env, words) => {
    const { code, stderr } = await (await start()).cli("deploy", env);
    expect([code, stderr.includes(words), stderr.includes("Zq81")]).toEqual([1, true, false]);
  });

  test("takes --resume, --adopt and --allow-empty, and refuses a flag that it could not honour", async () => {
    const { tilde, cli, json, cwd } = await start();
    await cli("deploy");
    tilde.edit("a", (routine) => Object.assign(routine, { enabled: false }));
    expect([
      (await json("deploy --dry-run")).code,
      (await json("deploy")).code,
      (await json("deploy --resume")).code,
    ]).toEqual([1, 1, 0]);
    expect((await json("deploy --installation fork")).error.code).toBe("manifest-settings");
    await cli("build --installation fork");
    expect([(await json("deploy")).error.code, (await json("deploy --adopt")).code]).toEqual([
      "installation-conflict",
      0,
    ]);
    rmSync(join(cwd, AGENT_DIR, "routines"), { recursive: true });
    await cli("build --installation fork");
    expect([(await json("deploy")).error.code, (await json("deploy --allow-empty")).code]).toEqual([
      "manifest-empty",
      0,
    ]);
  });

  test("shows progress, stops at Ctrl-C and says so, and the next one finishes", async () => {
    const { tilde, cwd, json } = await start(
      Object.fromEntries(Array.from({ length: 80 }, (_, index) => [`routines/r${index}.md`, markdownRoutine()])),
    );
    tilde.latencyMs = 600;
    tilde.intercept = () => (tilde.writes.length > 40 ? "hang" : undefined);
    const { child, output, done } = startCli(["deploy"], { cwd, env: tilde.env });
    await vi.waitUntil(() => /Applying: \d+ of 80/.test(output.stderr), { timeout: 20_000 });
    child.kill("SIGINT");
    expect(await done).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Interrupted after \d+ changes?, with \d+ left/),
    });
    Object.assign(tilde, { latencyMs: 0, intercept() {} });
    expect([(await json("deploy")).code, tilde.state.routines.size]).toEqual([0, 80]);
  });
});

test("run --follow arrives as a manual run and exits by its status, which status and runs then show", async () => {
  const { agent, cli, json } = await start();
  expect(await json("status --check")).toMatchObject({ code: 1, routines: [{ state: "pending" }] });
  await cli("deploy");
  const run = await json("run a --follow");
  expect(run).toMatchObject({ code: 0, status: "completed", runId: expect.any(String), turnId: expect.any(String) });
  expect(agent.turns).toMatchObject([
    { transport: { kind: "tilde-routine", trigger: "manual", sessionId: run.sessionId } },
  ]);
  expect((await json("status --check")).code).toBe(0);
  agent.handler = () => Promise.reject(new Error("x"));
  expect(await cli("run a --follow")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/session .*\n.*turn .*\n +status +failed/),
  });
  expect(await cli("status")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/a +error +yes +At 09:00, Monday through Friday \(UTC\) .* failed/),
  });
  expect((await cli("runs a")).stdout).toMatch(/manual +failed .*\n.*manual +completed/);
  agent.handler = () => NEVER;
  expect(await json("run a --follow --timeout 1")).toMatchObject({ code: 1, status: "running" });
});

test("doctor passes a healthy project, and says what is wrong with another and how to mend it", async () => {
  const { tilde, cli, json, edit } = await start();
  await cli("deploy");
  const failing = async (env) => {
    const { code, checks } = await json("doctor", env);
    const failed = checks.filter(({ ok }) => !ok);
    expect(code).toBe(Number(failed.length > 0));
    return Object.fromEntries(failed.map(({ name, detail }) => [name, detail]));
  };
  expect(await failing()).toEqual({});
  expect(Object.keys(await failing({ TILDE_API_KEY: "" }))).toEqual([
    "api-key",
    "agent",
    "tunnel",
    "endpoint-key",
    "drift",
  ]);
  edit({ "routines/b.md": markdownRoutine() });
  Object.assign(tilde.agent, { status: "disabled", local_running_endpoint: true });
  tilde.state.switches.agentKeyReadsRoutines = false;
  expect(
    await failing({ AGENT_FACTORY_API_KEY: ACCOUNT.agentKey, AGENT_FACTORY_WEBHOOK_SIGNING_KEY: "key\n" }),
  ).toEqual({
    manifest: expect.stringContaining("Build again"),
    agent: expect.stringContaining("Enable it"),
    tunnel: expect.stringContaining("openbot dev"),
    "endpoint-key": expect.stringContaining("refused AGENT_FACTORY_API_KEY"),
    "signing-key": expect.stringContaining("newline"),
    drift: expect.stringContaining("b: Not deployed yet"),
  });
});

test("a prompt, tool output and the keys reach no output, reply, log or claim", async () => {
  const { tilde, agent, cwd, cli } = await start({
    "routines/a.md": markdownRoutine("0 9 * * *", "Count the purple elephants."),
  });
  const planted = `purple elephants. TOOL-OUTPUT ${ACCOUNT.apiKey} ${ACCOUNT.signingKey}`;
  const seen = [await cli("deploy")];
  for (const handler of [
    () => streamOf({ type: "error", errorText: planted }),
    () => Promise.reject(new Error(planted)),
  ]) {
    agent.handler = handler;
    await tilde.tick("a").ended;
  }
  agent.handler = () => streamOf({ type: "error", errorText: planted });
  const ui = startCli(["ui", "--json"], { cwd, env: tilde.env });
  onTestFinished(() => ui.child.kill());
  const { url } = await vi.waitFor(() => JSON.parse(ui.output.stdout), { timeout: 20_000 });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  expect([(await fetch(url.split("?")[0])).status, (await fetch(`${url}x`)).status, (await fetch(url)).status]).toEqual(
    [403, 403, 200],
  );

  const { id, last_session_id } = tilde.routine("a");
  const everything = async () => {
    const commands = ["build", "check", "list", "deploy", "status", "runs a", "run a --follow", "doctor"];
    for (const line of commands) seen.push(...(await Promise.all([cli(line), cli(`${line} --json`)])));
    for (const call of [
      "overview",
      "overview&slug=a",
      `overview&follow=${JSON.stringify([{ slug: "a", run: { routineId: id, runId: id, sessionId: last_session_id } }])}`,
      "run&slug=a&key=0123456789abcdef",
    ]) {
      const init = { method: call.startsWith("run&") ? "POST" : "GET", headers: { "x-routines-view": "1" } };
      seen.push(await (await fetch(`${url}&routines-call=${call}`, init)).text());
    }
  };
  await everything();
  tilde.intercept = ({ operation }) =>
    operation === "chatkit-get-agent" ? undefined : { status: 400, body: { name: planted, message: planted } };
  await everything();
  await tilde.tick("a").ended;
  const claims = readdirSync(agent.storeFolder).map((name) => name + readFileSync(join(agent.storeFolder, name)));
  const all = JSON.stringify([seen, ui.output, agent.logs, claims]);
  expect(all).toMatch(/The agent failed.*withheld.*routine\.finished.*turn-/);
  for (const secret of ["purple", "TOOL-OUTPUT", ACCOUNT.apiKey, ACCOUNT.signingKey]) expect(all).not.toContain(secret);
}, 120_000);

test("a key that cannot read turns fails doctor, and a run that it cannot follow still gives its ids", async () => {
  const { tilde, cli, json } = await start();
  await cli("deploy");
  tilde.intercept = ({ operation }) => (operation.endsWith("turn-queue") ? { status: 403 } : undefined);
  expect(await json("run a --follow")).toMatchObject({
    code: 1,
    sessionId: expect.any(String),
    error: { code: "tilde-denied" },
  });
  expect((await json("doctor")).checks.find(({ ok }) => !ok).name).toBe("api-key");
});

test("doctor fails where Tilde has no turn queue, though nothing has run yet", async () => {
  const { tilde, cli, json } = await start();
  await cli("deploy");
  tilde.failNext("chatkit-list-agent-turn-queue", { status: 404, body: { name: "NotFound", message: "No route" } });
  expect((await json("doctor")).checks.find(({ ok }) => !ok).name).toBe("api-key");
});

test("doctor blames an unknown agent on the agent, not on the key", async () => {
  const { tilde, json } = await start();
  tilde.state.agents.clear();
  expect((await json("doctor")).checks.find(({ ok }) => !ok)).toMatchObject({
    name: "agent",
    detail: expect.stringContaining("no agent"),
  });
});
