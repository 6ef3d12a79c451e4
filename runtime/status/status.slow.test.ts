import { describe, expect, test, vi } from "vitest";
import { PROFILES } from "../../fixtures/rest-simulator/switches.js";
import { NEVER, startAgent, streamOf } from "../../fixtures/testing/agent.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/time.js";
import { routineRuns, routineStatus, runRoutine } from "../entries/deploy.js";
import { InteractionRequiredError } from "../entries/endpoint.js";

const daily = { slug: "daily-digest", cron: "0 9 * * *" };

async function start(switches, sketches = [daily], options = {}) {
  const tilde = await startTilde({ switches });
  const manifest = manifestOf(sketches);
  await deployTo(tilde, manifest);
  const agent = await startAgent(tilde, options);
  const at = () => ({ ...reach(tilde), now: new Date(tilde.state.now) });
  return {
    tilde,
    agent,
    status: async (current = manifest) => (await routineStatus(current, at())).routines,
    runs: async () => (await routineRuns(manifest, daily.slug, at())).runs,
    run: (more, current = manifest, slug = daily.slug) => runRoutine(current, slug, { ...reach(tilde), ...more }),
  };
}

describe.each(PROFILES)("with the %s switches", (_name, switches) => {
  test("each state is told apart", async () => {
    const named = (...slugs) => slugs.map((slug) => ({ slug }));
    const { tilde, status } = await start(switches, named("same", "edited", "drifted", "paused", "gone"));
    tilde.edit("drifted", (routine) => Object.assign(routine, { instruction: "Other." }));
    tilde.edit("paused", (routine) => Object.assign(routine, { enabled: false }));
    tilde.add({});
    tilde.calls = [];
    const routines = await status(
      manifestOf([...named("same", "drifted", "paused", "new"), { slug: "edited", prompt: "New." }]),
    );
    expect(routines.map(({ slug, state, nextRunAt }) => `${slug} ${state} ${nextRunAt !== null}`)).toEqual([
      "drifted drifted true",
      "edited pending true",
      "gone orphaned true",
      "new pending false",
      "paused drifted false",
      "same reconciled true",
    ]);
    expect(routines.at(-1)).toMatchObject({
      agentId: "factory",
      cron: "0 9 * * 1-5",
      timezone: "UTC",
      enabled: true,
      lastRun: null,
      source: "configuration/agent/routines/same.md",
    });
    expect(tilde.writes).toEqual([]);
  });

  test("a run that was handed off but failed is an error, until one completes", async () => {
    const { tilde, agent, status } = await start(switches, [{ ...daily, overlap: "allow" }]);
    for (let day = 0; day < 14; day++) await tilde.tick(daily.slug).ended;
    const succeed = agent.handler;
    agent.handler = () => streamOf({ type: "error", errorText: "tool output" });
    const { sessionId, ended } = tilde.tick(daily.slug);
    await ended;
    agent.handler = () => NEVER;
    tilde.tick(daily.slug);
    await vi.waitUntil(() => agent.turns.length === 16, { timeout: 10_000 });
    expect(await status()).toMatchObject([
      { state: "error", lastRun: { status: "failed", sessionId, error: expect.stringContaining("The agent failed") } },
    ]);
    agent.handler = succeed;
    const last = tilde.tick(daily.slug);
    await last.ended;
    await vi.waitUntil(() => last.execution.session_id);
    expect(await status()).toMatchObject([{ state: "reconciled", lastRun: { status: "completed" } }]);
  });

  test("the runs say why a digest did not arrive", async () => {
    const { tilde, agent, runs, status } = await start(switches, [daily], { timeoutMs: 1500 });
    await tilde.tick(daily.slug).ended;
    tilde.advanceTo(tilde.state.now + DAY_MS, { outage: true });
    for (const handler of [
      () => NEVER,
      () => Promise.reject(new InteractionRequiredError()),
      () => Promise.reject(new Error("x")),
    ]) {
      agent.handler = handler;
      await tilde.tick(daily.slug).ended;
    }
    tilde.agent.endpoint_url = null;
    await tilde.tick(daily.slug).ended;
    tilde.advanceTo(tilde.state.now + DAY_MS + HOUR_MS, { outage: true });
    await vi.waitUntil(() => tilde.state.executions.values().next().value.at(-1).session_id);
    const list = await runs();
    expect(list.map((run) => run.status)).toEqual([
      "missed",
      "failed",
      "failed",
      "needs-interaction",
      "timed-out",
      "missed",
      "completed",
    ]);
    expect(list.map(({ scheduledAt }) => (Date.parse(list[0].scheduledAt) - Date.parse(scheduledAt)) / DAY_MS)).toEqual(
      [0, 1, 2, 3, 4, 5, 6],
    );
    expect(list[1].error).toContain("endpoint is up");
    expect((await status())[0].missedAt).toBe(list[0].scheduledAt);
  });

  test("Run now arrives as a manual run, and a retried request starts no second one", async () => {
    const { tilde, agent, run } = await start(switches);
    tilde.failNext("automations-run", "lose-reply", { status: 503 });
    const result = await run({ follow: true, idempotencyKey: "once" });
    expect(await run({ follow: true, idempotencyKey: "once" })).toEqual(result);
    expect(result).toMatchObject({
      status: "completed",
      turnId: expect.any(String),
      runId: [...tilde.runs.keys()].join(),
    });
    expect(agent.turns).toMatchObject([
      { transport: { kind: "tilde-routine", trigger: "manual", sessionId: result.sessionId } },
    ]);
  });
});

test("a burst of catch-up runs shows the run that counted, and the ticks that were lost", async () => {
  const { tilde, runs, status } = await start({ missedTicks: "caught-up" });
  await tilde.tick(daily.slug).ended;
  await Promise.all(
    tilde.advanceTo(tilde.state.now + 2 * DAY_MS + HOUR_MS, { outage: true }).map(({ ended }) => ended),
  );
  expect((await runs()).map((run) => run.status).sort()).toEqual(["completed", "completed", "missed", "skipped"]);
  expect(await status()).toMatchObject([{ state: "reconciled", lastRun: { status: "completed" } }]);
});

test("no tick is missed before the kept history, before the last change, while off, or just now", async () => {
  const { tilde, runs } = await start({ executionsKept: 2 });
  for (let day = 0; day < 5; day++) await tilde.tick(daily.slug).ended;
  const statuses = async () => (await runs()).map((run) => run.status);
  tilde.advanceTo(tilde.state.now + DAY_MS + MINUTE_MS, { outage: true });
  expect(await statuses()).toEqual(["completed", "completed"]);
  tilde.edit(daily.slug, (routine) => Object.assign(routine.triggers[0], { schedule: "0 * * * *" }));
  tilde.advanceTo(tilde.state.now + HOUR_MS + 10 * MINUTE_MS, { outage: true });
  expect(await statuses()).toEqual(["missed", "completed", "completed"]);
  tilde.edit(daily.slug, (routine) => Object.assign(routine, { enabled: false }));
  tilde.advanceTo(tilde.state.now + DAY_MS);
  expect(await statuses()).toEqual(["completed", "completed"]);
});

test("a run with no record of its turn is never shown as a success, nor one that hangs as running", async () => {
  const { tilde, agent, runs } = await start({ finishedTurnsKept: false, executionCompletes: "at-hand-off" });
  await tilde.tick(daily.slug).ended;
  agent.handler = () => NEVER;
  tilde.tick(daily.slug);
  expect((await runs()).map((run) => run.status)).toEqual(["running", "unknown"]);
  tilde.advanceTo(tilde.state.now + 2 * HOUR_MS);
  expect((await runs())[0]).toMatchObject({ status: "failed", error: expect.stringContaining("never finished") });
});

test("Run now refuses what would mislead", async () => {
  const { tilde, run } = await start({ runWhenDisabled: false }, [daily, { slug: "off", enabled: false }]);
  const edited = manifestOf([{ ...daily, prompt: "New." }, { slug: "new" }]);
  await expect(run({}, edited)).rejects.toMatchObject({
    code: "routine-differs",
    message: expect.stringContaining("prompt"),
  });
  await expect(run({}, edited, "new")).rejects.toMatchObject({ code: "routine-not-deployed" });
  await expect(run({}, edited, "daily-digets")).rejects.toMatchObject({ hint: 'Did you mean "daily-digest"?' });
  await expect(run({}, manifestOf([daily], { installation: "fork" }))).rejects.toMatchObject({
    code: "installation-conflict",
  });
  await expect(run({}, undefined, "off")).rejects.toMatchObject({ hint: expect.stringContaining("switched off") });
  expect(tilde.runs.size).toBe(0);
  expect((await run({ deployed: true, follow: true }, edited)).status).toBe("completed");
  for (const harm of [{ endpoint_url: null }, { endpoint_url: "x", status: "disabled" }]) {
    Object.assign(tilde.agent, harm);
    await expect(run()).rejects.toMatchObject({ code: "agent-not-ready" });
  }
});

test("following gives up at its time-out", async () => {
  const { run } = await start({}, [daily], { handler: () => NEVER });
  expect((await run({ follow: true, timeoutMs: 400 })).status).toBe("running");
});

test("a frequent routine whose turns all hang is an error", async () => {
  const { tilde, status } = await start({}, [{ ...daily, cron: "* * * * *" }]);
  tilde.delivery.automatic = false;
  tilde.advanceTo(tilde.state.now + 2 * HOUR_MS);
  expect(await status()).toMatchObject([{ state: "error", lastRun: { status: "failed" } }]);
});

test("turns that hang do not hide the failure before them", async () => {
  const { tilde, agent, status } = await start({}, [{ ...daily, cron: "*/5 * * * *" }]);
  for (let tick = 0; tick < 3; tick++) await tilde.tick(daily.slug).ended;
  agent.handler = () => Promise.reject(new Error("x"));
  const failed = tilde.tick(daily.slug);
  await failed.ended;
  tilde.delivery.automatic = false;
  for (let tick = 0; tick < 10; tick++) tilde.tick(daily.slug);
  expect(await status()).toMatchObject([{ state: "error", lastRun: { sessionId: failed.sessionId } }]);
});

test("a run that never started stays failed after a chat in its session, and not after a retry", async () => {
  let isDown = true;
  const store = { claim: async () => !isDown || Promise.reject(new Error("down")), read() {}, release() {} };
  const { tilde, runs } = await start({ executionCompletes: "at-hand-off" }, [daily], { store });
  const { sessionId, turn, ended } = tilde.tick(daily.slug);
  await ended;
  await tilde.chat("What happened?", sessionId).ended;
  expect((await runs())[0].status).toBe("failed");
  isDown = false;
  await tilde.delivery.enqueue("factory", sessionId, turn.chat_request).ended;
  expect((await runs())[0].status).toBe("completed");
});

test.each([
  [false, "failed"],
  [true, "completed"],
])("a continuation with the model's error, after a chat: %s, leaves the run %s", async (afterChat, expected) => {
  const { tilde, agent, runs } = await start();
  const { sessionId, ended } = tilde.tick(daily.slug);
  await ended;
  if (afterChat) await tilde.chat("Hello", sessionId).ended;
  agent.handler = () => streamOf({ type: "start" }, { type: "error", errorText: "Overloaded" });
  await tilde.delivery.enqueue("factory", sessionId, { messages: [], execution: { kind: "resume" } }).ended;
  expect((await runs())[0].status).toBe(expected);
});

test("an execution that ended with no session is a failure", async () => {
  const sessionDelayMs = { execution: Number.POSITIVE_INFINITY, routine: 0 };
  const { tilde, status } = await start({ executionCompletes: "at-hand-off", sessionDelayMs });
  tilde.delivery.automatic = false;
  tilde.tick(daily.slug);
  tilde.advanceTo(tilde.state.now + 10 * MINUTE_MS);
  expect(await status()).toMatchObject([{ state: "error" }]);
});

test("a continuation that needs a person fails the run, and a later chat that fails does not", async () => {
  const { tilde, agent, runs } = await start({}, [daily], { timeoutMs: 1000 });
  const { sessionId, ended } = tilde.tick(daily.slug);
  await ended;
  agent.handler = () => NEVER;
  await tilde.chat("Hello", sessionId).ended;
  expect((await runs())[0].status).toBe("completed");
  agent.handler = () => streamOf({ type: "start" }, { type: "finish" });
  const second = tilde.tick(daily.slug);
  await second.ended;
  agent.handler = () => Promise.reject(new InteractionRequiredError());
  await tilde.delivery.enqueue("factory", second.sessionId, { messages: [], execution: { kind: "resume" } }).ended;
  expect((await runs())[0].status).toBe("needs-interaction");
});

test("a session that Tilde has deleted makes one run unknown, and hides no other", async () => {
  const { tilde, runs } = await start();
  for (let day = 0; day < 2; day++) await tilde.tick(daily.slug).ended;
  tilde.advanceTo(tilde.state.now + HOUR_MS);
  tilde.failNext("chatkit-list-agent-turn-queue", { status: 404, body: { name: "NotFound", message: "No session" } });
  expect((await runs()).map((run) => run.status).sort()).toEqual(["completed", "unknown"]);
});

test("an enabled copy of a routine is a problem", async () => {
  const { tilde } = await start();
  const { id } = tilde.add({ instruction: tilde.routine(daily.slug).instruction });
  const { agentProblems } = await routineStatus(manifestOf([daily]), reach(tilde));
  expect(agentProblems).toEqual([
    `The routine ${id} is not ours, but an enabled copy of daily-digest: both will run. Remove it in Tilde.`,
  ]);
});
