import { createHash } from "node:crypto";
import { brotliCompressSync, constants } from "node:zlib";
import { describe, expect, test } from "vitest";
import { SIGNAL_TEXT } from "../../../fixtures/connect-simulator/firing.js";
import { refusal } from "../../../fixtures/connect-simulator/http.js";
import { PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { deployToConnect as deploy, reachConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { DAY_MS } from "../../base/time.js";
import { applyPlan, planRoutines, stopRoutines } from "../../entries/deploy.js";
import { openScheduler } from "../open.js";
import { readObjective } from "./objective.js";

const now = Date.parse("2027-01-04T08:30:30Z");
const LONG = "Read the {{next}} report, and note what changed.\n".repeat(400).trim();
const NOISE = createHash("shake256", { outputLength: 6000 }).update("seed").digest("base64");
const one = (fields) => manifestOf([{ slug: "a", ...fields }]);
const many = (count, prompt) =>
  manifestOf(Array.from({ length: count }, (_, index) => ({ slug: `r${index}`, prompt })));

describe.each(PROFILES)("with the %s switches", (_, switches) => {
  const start = () => startConnect({ now, switches: { ...switches, issuesIngressTokens: false } });

  test("a deploy needs no ingress token, and a repeat takes at most three calls and writes nothing", async () => {
    const tilde = await start();
    const manifest = manifestOf([
      { slug: "a", labels: { team: "ops" } },
      { slug: "b", prompt: LONG },
      { slug: "c", enabled: false },
      { slug: "d", timezone: "Europe/Oslo" },
    ]);
    expect((await deploy(tilde, manifest)).ok).toBe(true);
    tilde.calls = [];
    await deploy(tilde, manifest);
    expect([tilde.calls.length <= 3, tilde.writes]).toEqual([true, []]);
  });

  test("two deploys at once leave one routine for each slug", async () => {
    const tilde = await start();
    const results = await Promise.all(["One.", "Two."].map((prompt) => deploy(tilde, many(20, prompt))));
    expect(results.map(({ ok }) => ok)).toEqual([true, true]);
    expect([...tilde.state.routines.values()].map(({ name }) => name).sort()).toEqual(
      many(20).routines.map(({ slug }) => slug),
    );
  });

  test("a stop between plan and write is not undone, even in the middle of a large deploy", async () => {
    const tilde = await start();
    await deploy(tilde, many(40, "One."));
    const plan = await planRoutines(many(40, "Two."), reachConnect(tilde));
    tilde.edit("r0", { enabled: false });
    const { actions } = await applyPlan(plan, {
      onProgress: ({ done }) => done === 5 && tilde.edit("r9", { enabled: false }),
    });
    expect(actions.filter(({ error }) => error).map(({ slug }) => slug)).toEqual(["r0", "r9"]);
    expect(["r0", "r9"].map((name) => tilde.routine(name).enabled)).toEqual([false, false]);
  });

  test("a routine that is deleted just before its update is made again", async () => {
    const tilde = await start();
    await deploy(tilde, one());
    tilde.intercept = ({ operation }) => void (operation === "UpdateRoutine" && tilde.state.routines.clear());
    expect([(await deploy(tilde, one({ prompt: "New." }))).ok, tilde.state.routines.size]).toEqual([true, 1]);
  });

  test("an update lets a tick that is just due fire first", async () => {
    const tilde = await start();
    await deploy(tilde, one());
    tilde.state.now = Date.parse("2027-01-04T09:00:05Z");
    tilde.calls = [];
    tilde.intercept = () => void (tilde.calls.length === 6 && tilde.advanceTo(tilde.state.now));
    expect((await deploy(tilde, one({ prompt: "New." }))).ok).toBe(true);
    expect([tilde.state.runs.size, tilde.routine("a").prompt]).toEqual([1, expect.stringContaining("New.")]);
  });
});

test("a routine that should be off does not fire while switching it off fails, and never has its prompt then", async () => {
  const tilde = await startConnect({ now });
  const manifest = one({ cron: "* * * * *", enabled: false });
  tilde.intercept = ({ operation }) => (operation === "UpdateRoutine" ? refusal("internal") : undefined);
  expect((await deploy(tilde, manifest)).ok).toBe(false);
  expect(tilde.advanceTo(now + 300 * DAY_MS)).toEqual([]);
  expect(tilde.routine("a").prompt).not.toContain("Prepare the digest.");
  expect(readObjective(tilde.tick("a").invocation.ctx.objective).kind).toBe("unreadable");
  tilde.intercept = () => undefined;
  expect([(await deploy(tilde, manifest)).ok, tilde.routine("a").enabled]).toEqual([true, false]);
});

test("a person's routine of the same name stops the deploy before any write, unless it is adopted", async () => {
  const tilde = await startConnect({ now });
  const { id } = tilde.add({ name: "r1" });
  await expect(deploy(tilde, many(3))).rejects.toMatchObject({ code: "installation-conflict" });
  expect(tilde.writes).toEqual([]);
  await deploy(tilde, many(3), { adopt: true });
  expect(tilde.routine("r1")).toMatchObject({ id, prompt: expect.stringContaining("Prepare the digest.") });
});

test("routines that the installation left on another agent are found, and --adopt stops them", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, one());
  const successor = tilde.state.addAgent("successor");
  const moved = manifestOf([{ slug: "a" }], { agentId: "successor" });
  await expect(deploy(tilde, moved)).rejects.toThrow(/factory/);
  expect((await deploy(tilde, moved, { adopt: true })).ok).toBe(true);
  expect([tilde.routine("a").enabled, tilde.routine("a", successor).enabled]).toEqual([false, true]);
});

test("the plan says which prompt is compressed, and which cannot fit; the others are deployed", async () => {
  const tilde = await startConnect({ now });
  const { actions } = await deploy(
    tilde,
    manifestOf([
      { slug: "long", prompt: LONG },
      { slug: "noise", prompt: NOISE },
    ]),
  );
  expect(actions).toMatchObject([
    { compressed: true },
    { error: expect.stringMatching(/\d+ bytes past Tilde's limit/) },
  ]);
  expect([readObjective(tilde.tick("long").invocation.ctx.objective).prompt, tilde.state.routines.size]).toEqual([
    LONG,
    1,
  ]);
});

test("a prompt that another Brotli compressed is no change", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, one({ prompt: LONG }));
  const bytes = brotliCompressSync(LONG, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } }).toString("base64");
  tilde.edit("a", { prompt: tilde.routine("a").prompt.replace(/\S+$/, bytes) });
  expect((await deploy(tilde, one({ prompt: LONG }))).actions).toMatchObject([{ action: "no-op" }]);
});

test.each([
  ["braces that would now vanish", ({ prompt }) => ({ prompt: prompt.replace("{\\{", "{{") })],
  ["a marker with no time", ({ prompt }) => ({ prompt: prompt.replace("{{scheduled_at}}", "") })],
  ["a title by which no run is found", () => ({ threadTitle: "Digest" })],
  ["a signal for its cron", () => ({ trigger: { kind: { case: "signal", value: { signalType: "push" } } } })],
])("an edit in Tilde that leaves %s is put back", async (_, edit) => {
  const tilde = await startConnect({ now });
  await deploy(tilde, one({ prompt: "Fill in {{name}}." }));
  const { prompt, threadTitle, trigger } = tilde.routine("a");
  tilde.edit("a", edit({ prompt }));
  expect((await deploy(tilde, one({ prompt: "Fill in {{name}}." }))).actions).toMatchObject([{ action: "update" }]);
  expect(tilde.routine("a")).toMatchObject({ prompt, threadTitle, trigger });
});

test("a stop works on a routine that an edit has filled to the last byte", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, manifestOf([{ slug: "a" }, { slug: "b" }]));
  for (const name of ["a", "b"]) tilde.edit(name, { prompt: tilde.routine(name).prompt.padEnd(8000, "x") });
  expect((await stopRoutines(one(), ["a"], reachConnect(tilde))).ok).toBe(true);
  expect((await deploy(tilde, manifestOf([]), { allowEmpty: true })).ok).toBe(true);
  expect([...tilde.state.routines.values()].map(({ enabled }) => enabled)).toEqual([false, false]);
});

test("a Tilde that reads the cron otherwise has the routine switched off", async () => {
  const tilde = await startConnect({ now });
  tilde.state.scheduleErrorMs = 3_600_000;
  expect([(await deploy(tilde, one())).ok, tilde.routine("a").enabled]).toEqual([false, false]);
});

test("a move to another agent that failed for one routine is still seen by the next deploy", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, many(2));
  tilde.state.addAgent("successor");
  const moved = manifestOf([{ slug: "r0" }, { slug: "r1" }], { agentId: "successor" });
  tilde.intercept = ({ operation, body }) =>
    operation === "CreateRoutine" && body.name === "r1" ? refusal("internal") : undefined;
  expect((await deploy(tilde, moved, { adopt: true })).ok).toBe(false);
  tilde.intercept = () => undefined;
  await expect(deploy(tilde, moved)).rejects.toMatchObject({ code: "agent-conflict" });
});

test("a routine that the source switches off is stopped, at a second try too, though its prompt no longer fits", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, one());
  tilde.failNext("UpdateRoutine", refusal("internal"));
  const { actions } = await deploy(tilde, one({ prompt: NOISE, enabled: false }));
  expect([actions[0].error, tilde.routine("a").enabled]).toEqual([expect.stringContaining("bytes past"), false]);
});

test("an update drops no tick of those that queue for Tilde's clock", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, many(110, "One."));
  tilde.state.now = Date.parse("2027-01-04T09:00:00Z");
  tilde.intercept = ({ operation }) => void (operation === "ListRoutines" && tilde.look());
  const lastFirst = [...tilde.state.routines].reverse();
  tilde.state.routines.clear();
  for (const entry of lastFirst) tilde.state.routines.set(...entry);
  expect([(await deploy(tilde, many(110, "Two."))).ok, tilde.state.runs.size]).toEqual([true, 110]);
});

test("a clock that never fires holds up an update for a bounded time, and a stop not at all", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, one({ cron: "* * * * *" }));
  tilde.state.now += 40_000;
  tilde.calls = [];
  expect((await deploy(tilde, one({ cron: "* * * * *", prompt: "New." }))).ok).toBe(true);
  expect(tilde.calls.length).toBeLessThan(20);
  tilde.state.now += 60_000;
  tilde.calls = [];
  expect([(await stopRoutines(one(), ["a"], reachConnect(tilde))).ok, tilde.calls.length]).toEqual([true, 4]);
});

test("all the writes that share a list are sent before any is answered", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, many(140));
  const scheduler = await openScheduler(many(140), reachConnect(tilde));
  const listed = await scheduler.list();
  const held = [];
  tilde.intercept = ({ operation }) =>
    (operation === "DeleteRoutine" && new Promise((go) => held.push(go) === 140 && held.map((each) => each()))) ||
    undefined;
  await Promise.all(listed.map((routine) => scheduler.remove(routine)));
  expect(tilde.state.routines.size).toBe(0);
});

test("what follows a compressed prompt reaches the handler, and is a change to a deploy", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, one({ prompt: LONG }));
  tilde.edit("a", { prompt: `${tilde.routine("a").prompt}\n\nBe brief.` });
  expect((await deploy(tilde, one({ prompt: LONG }))).actions).toMatchObject([{ action: "update" }]);
  tilde.edit("a", { trigger: { kind: { case: "signal", value: { signalType: "push" } } } });
  expect(readObjective(tilde.tick("a").invocation.ctx.objective).prompt).toBe(LONG + SIGNAL_TEXT);
});

test("other agents cost a call each at a first deploy and none at a repeat, and a key need not list them", async () => {
  const tilde = await startConnect({ now });
  for (let index = 0; index < 120; index++) tilde.state.addAgent(`other-${index}`);
  await deploy(tilde, one());
  expect(tilde.calls.splice(0)).toHaveLength(125);
  await deploy(tilde, one());
  expect(tilde.calls).toHaveLength(2);
  tilde.intercept = ({ operation }) => (operation === "ListAgents" ? refusal("permission_denied") : undefined);
  await expect(deploy(tilde, many(1))).rejects.toMatchObject({ hint: expect.stringContaining("TILDE_AGENT_ID") });
  expect((await deploy(tilde, many(1), { tilde: { ...tilde.access, agentId: tilde.agent.id } })).ok).toBe(true);
});

test("staging and production on one server are told to take an installation each, and then both run", async () => {
  const tilde = await startConnect({ now });
  await deploy(tilde, manifestOf([{ slug: "a" }], { environment: "production" }));
  const staging = tilde.state.addAgent("staging");
  const built = (installation) =>
    manifestOf([{ slug: "a" }], { agentId: "staging", environment: "staging", installation });
  await expect(deploy(tilde, built())).rejects.toMatchObject({
    hint: expect.stringMatching(/"production", which --adopt would switch off.*--installation/),
  });
  expect((await deploy(tilde, built("my-agent-staging"))).ok).toBe(true);
  expect([tilde.routine("a").enabled, tilde.routine("a", staging).enabled]).toEqual([true, true]);
});
