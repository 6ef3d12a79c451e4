import { stepCountIs, streamText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { fastTimers, gate, NEVER } from "../../../fixtures/testing/agent.js";
import { startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { tempFolder } from "../../../fixtures/testing/project.js";
import { startRunner } from "../../../fixtures/testing/runner.js";
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import { applyPlan, planRoutines, routineRuns, runRoutine } from "../../entries/deploy.js";
import {
  currentTransport,
  fileRunStore,
  InteractionRequiredError,
  reportOutcome,
  routineRunner,
} from "../../entries/endpoint.js";

const daily = { slug: "daily", cron: "0 9 * * *", prompt: "Count the purple elephants." };
const MONDAY = Date.parse("2031-01-06T00:00:00Z");
const TICK = "2031-01-06T09:00:00.000Z";

async function start({ switches, routine = daily, runUpdate = false, ...options } = {}) {
  const tilde = await startConnect({ switches, now: MONDAY });
  tilde.agent.runUpdate = runUpdate;
  const reach = () => ({ tilde: tilde.access, timing: { backoffMs: 0 }, now: new Date(tilde.state.now) });
  const deploy = async (sketch) => applyPlan(await planRoutines(manifestOf([sketch]), reach()));
  await deploy(routine);
  const manifest = manifestOf([routine]);
  return {
    tilde,
    deploy,
    agent: startRunner(tilde, options),
    runNow: (more) => runRoutine(manifest, routine.slug, { ...reach(), ...more }),
    runs: async () =>
      (await routineRuns(manifest, routine.slug, reach())).runs.map(({ status, reason }) =>
        reason ? `${status} ${reason}` : status,
      ),
  };
}

/** The agent's clock follows the simulator's. */
function followClock(tilde) {
  vi.useFakeTimers({ toFake: ["Date"], now: tilde.state.now });
  onTestFinished(() => vi.useRealTimers());
}

const endings = ({ finished }) => finished.map(({ status, reason }) => (reason ? `${status} ${reason}` : status));

describe.each(PROFILES)("with the %s switches", (_name, switches) => {
  test("a tick reaches the handler on the SDK's own ctx, with the note, and costs no call to Tilde", async () => {
    const { tilde, agent, runs } = await start({ switches });
    let seen = {};
    agent.handler = async (ctx) => {
      seen = {
        ctx,
        history: await ctx.message.history(),
        tools: Object.keys(ctx.tools),
        transport: currentTransport(),
      };
    };
    tilde.calls = [];
    const { invocation, thread, ended } = tilde.tick("daily");
    expect([await ended, tilde.calls]).toEqual([{}, []]);
    const [{ prompt, transport }] = agent.turns;
    expect(prompt).toMatch(/^Count the purple elephants\.\n\n.*"daily".*Monday 2031-01-06 09:00 UTC.*No one is there/);
    expect(seen).toEqual({ ctx: invocation.ctx, history: [{ role: "user", text: prompt }], tools: [], transport });
    expect(seen.ctx).toBe(invocation.ctx);
    expect(transport).toMatchObject({
      kind: "tilde-routine",
      slug: "daily",
      trigger: "schedule",
      scheduledAt: TICK,
      sessionId: thread.id,
    });
    await tilde.tick("daily").ended;
    expect([agent.turns[1].transport.lastCompletedAt, await runs()]).toEqual([TICK, ["completed", "completed"]]);
  });

  test.each([false, true])(
    "each ending reaches status, and Tilde has a failure as one (runUpdate: %s)",
    async (runUpdate) => {
      const { tilde, agent, runs } = await start({ switches, runUpdate, timeoutMs: 30_000 });
      const cases = [
        [() => ({ finishReason: "stop" }), "completed"],
        [() => ({ finishReason: Promise.resolve("length") }), "failed length"],
        [() => Promise.reject(new Error("purple TOOL-OUTPUT")), "failed threw"],
        [() => [reportOutcome("completed")] && { finishReason: "tool-calls" }, "completed"],
        [() => reportOutcome("skipped"), "skipped declined"],
        [() => reportOutcome("failed"), "failed reported"],
        [() => new InteractionRequiredError() && NEVER, "needs-interaction"],
        [() => NEVER, "timed-out"],
      ];
      const thrown = [];
      for (const [handler, ending] of cases) {
        agent.handler = handler;
        if (ending === "timed-out") fastTimers()(30_000, () => agent.turns.length === cases.length);
        const { invocation, ended } = tilde.tick("daily");
        thrown.push((await ended).error);
        const isWell = /^(completed|skipped)/.test(ending);
        expect(invocation.run.status).toBe(
          isWell ? (runUpdate && ending === "completed" ? "completed" : "waiting") : "failed",
        );
      }
      const expected = cases.map(([, ending]) => ending);
      expect([endings(agent), (await runs()).toReversed()]).toEqual([expected, expected]);
      expect(JSON.stringify([agent.logs, thrown.map(String)])).not.toMatch(/purple|TOOL-OUTPUT/);
    },
  );

  test("a suspension is no ending, and the continuation keeps its tick", async () => {
    const { tilde, agent, runs } = await start({ switches });
    followClock(tilde);
    const began = gate();
    const pending = gate();
    agent.handler = async (ctx) => {
      began.open();
      await pending.opened;
      ctx.signal.throwIfAborted();
    };
    const { invocation, ended } = tilde.tick("daily");
    await began.opened;
    invocation.suspend();
    pending.open();
    await ended;
    expect([agent.finished, await runs()]).toEqual([[], [expect.stringMatching(/unknown|running/)]]);
    vi.setSystemTime(tilde.state.now + 20 * HOUR_MS);
    const resumed = tilde.host.resume(invocation.run);
    await resumed.ended;
    await tilde.host.redeliver(invocation.run).ended;
    expect(agent.turns.map(({ transport }) => transport.scheduledAt)).toEqual([TICK, TICK]);
    expect([resumed.ctx.objective, agent.finished]).toMatchObject([
      agent.turns[0].prompt,
      [{ status: "completed", continuation: true }],
    ]);
    expect(await runs()).toEqual(["completed"]);
  });
});

describe("a run that is suspended before its handler starts resumes, for its own tick", () => {
  test.each([
    ["tick", false],
    ["started", false],
    ["started", true],
  ])("at the %s claim (the store fails: %s)", async (kind, fails) => {
    const files = fileRunStore(tempFolder());
    let suspend = () => {};
    const claim = async (key, ...rest) => {
      if (key.startsWith(kind) && suspend() && fails) throw new Error("down");
      return files.claim(key, ...rest);
    };
    const { tilde, agent, runs } = await start({ store: { ...files, claim } });
    followClock(tilde);
    const { invocation, ended } = tilde.tick("daily");
    suspend = vi.fn().mockImplementationOnce(() => [invocation.suspend()]);
    await ended;
    expect([agent.turns, invocation.run.status]).toEqual([[], "waiting"]);
    vi.setSystemTime(Date.parse(TICK) + 25 * HOUR_MS);
    await tilde.host.resume(invocation.run).ended;
    await tilde.host.redeliver(invocation.run).ended;
    expect([agent.turns.map(({ transport }) => transport.scheduledAt), await runs()]).toEqual([[TICK], ["completed"]]);
    expect(endings(agent)).toEqual([...(fails ? ["failed unavailable"] : []), "completed"]);
  });
});

test("a suspended run is live, so no run slips in before its resumption, and the one after it runs", async () => {
  const { tilde, agent, runNow } = await start({
    handler: (ctx) => ctx.resumed || ctx.signal.throwIfAborted(invocation.suspend()),
  });
  followClock(tilde);
  const { invocation, ended } = tilde.tick("daily");
  await ended;
  await runNow();
  await tilde.host.idle();
  await tilde.host.resume(invocation.run).ended;
  agent.handler = () => {};
  await tilde.tick("daily").ended;
  expect(endings(agent)).toEqual(["skipped overlap", "completed", "completed"]);
});

test("a cancellation aborts the handler and is the ending", async () => {
  const { tilde, agent, runs } = await start({ handler: () => NEVER });
  const { invocation, ended } = tilde.tick("daily");
  await vi.waitUntil(() => agent.turns.length === 1);
  invocation.cancel();
  await ended;
  expect([agent.turns[0].signal.aborted, endings(agent), await runs()]).toEqual([true, ["cancelled"], ["cancelled"]]);
});

test("an invocation that comes twice runs once, and a failure stays one", async () => {
  const { tilde, agent, runs } = await start({ handler: () => Promise.reject(new Error("x")) });
  const { invocation } = tilde.tick("daily");
  tilde.host.redeliver(invocation.run);
  await tilde.host.idle();
  agent.handler = () => {};
  expect((await tilde.host.redeliver(invocation.run).ended).error.message).toContain("routine-failed");
  expect([agent.turns.length, await runs()]).toEqual([1, ["failed threw"]]);
});

test("chat passes untouched, with no time-out, and fails as it would without us", async () => {
  const { tilde, agent } = await start({
    timeoutMs: 1,
    store: { claim: () => NEVER, read: () => NEVER, release: () => NEVER },
  });
  agent.handler = (ctx) =>
    new Promise((done) => setTimeout(done, 20, reportOutcome("failed") ?? Object.keys(ctx.tools)));
  const chat = tilde.chat(`What is this?\n${tilde.routine("daily").prompt}`);
  expect([await chat.ended, chat.ctx.objective, Object.keys(chat.ctx.tools)]).toEqual([
    {},
    chat.run.objective,
    ["thread.wait_for_reply"],
  ]);
  const error = new Error("x");
  agent.handler = () => Promise.reject(error);
  expect((await tilde.chat("Hello").ended).error).toBe(error);
  expect([agent.turns[0].transport, endings(agent), agent.logs]).toEqual([
    { kind: "tilde-chat" },
    ["completed", "failed"],
    [],
  ]);
});

test("a marker runs only where the agent has always been alone", async () => {
  const { tilde, agent } = await start();
  const { thread, invocation, ended } = tilde.tick("daily");
  await ended;
  const { objective } = invocation.run;
  const withOther = (other) => {
    const opened = tilde.state.openThread("x", tilde.agent.id, [{ agentId: tilde.agent.id }]);
    opened.participants.push({ id: "p", name: "p", ...other });
    return tilde.host.start(opened, objective);
  };
  const forged = [
    tilde.chat(objective),
    tilde.chat(objective, thread),
    withOther({ userId: "u", active: false }),
    withOther({ agentId: "another", active: true }),
    tilde.host.start(
      tilde.state.openThread("x", tilde.agent.id, [{ agentId: tilde.agent.id }]),
      objective.replace(/\d{4}-/, "x"),
    ),
  ];
  await tilde.host.idle();
  expect([forged.map(({ run }) => run.status), agent.turns.length]).toEqual([Array(5).fill("failed"), 1]);
});

test.each([
  [HOUR_MS, "completed", "2031-01-08T09:00:00.000Z"],
  [13 * HOUR_MS, "skipped late", undefined],
])("after an outage, the one firing stands for the latest tick, %i ms before", async (lateMs, ending, scheduledAt) => {
  const { tilde, agent } = await start();
  const [{ ended }] = tilde.advanceTo(Date.parse(TICK) + 2 * DAY_MS + lateMs, { outage: true });
  followClock(tilde);
  await ended;
  expect([endings(agent), agent.turns[0]?.transport.scheduledAt]).toEqual([[ending], scheduledAt]);
});

test("a spare reaches no hook, and the tick after it has no guard line", async () => {
  const { tilde, agent, runs } = await start({ routine: { ...daily, timezone: "America/New_York" } });
  for (const _ of ["13:00", "14:00"]) expect(await tilde.tick("daily").ended).toEqual({});
  expect([agent.starts, endings(agent), await runs()]).toEqual([1, ["completed"], ["completed"]]);
  expect(agent.turns[0].prompt).toMatch(/^Count the purple elephants\.\n\n.*09:00 America\/New_York/);
});

test("a firing on a cron that a person moved is for its own minute", async () => {
  const { tilde, agent } = await start();
  tilde.edit("daily", (routine) => Object.assign(routine.trigger.kind.value, { schedule: "30 7 * * *" }));
  await tilde.tick("daily").ended;
  expect(agent.turns[0].transport.scheduledAt).toBe("2031-01-06T07:30:00.000Z");
});

test.each([
  [undefined, ["skipped overlap"]],
  ["allow", []],
])("with overlap %s, a manual run that meets a live one gives %j", async (overlap, expected) => {
  const { tilde, agent, runNow } = await start({ routine: { ...daily, overlap }, handler: () => NEVER });
  tilde.tick("daily");
  await vi.waitUntil(() => agent.turns.length === 1);
  await runNow();
  await vi.waitUntil(() => agent.turns.length + agent.finished.length === 2, 10_000);
  expect(endings(agent)).toEqual(expected);
});

test("two threads that one idempotency key opened make one run", async () => {
  const { tilde, agent, runNow } = await start();
  await runNow({ idempotencyKey: "once", follow: true });
  const thread = tilde.state.openThread("x", tilde.agent.id, [{ agentId: tilde.agent.id }]);
  await tilde.host.start(thread, tilde.host.invocations[0].run.objective).ended;
  expect([agent.turns[0].transport.trigger, endings(agent)]).toEqual([
    "manual",
    ["completed", "skipped duplicate-tick"],
  ]);
});

test.each([
  [1, ["completed"]],
  [Number.POSITIVE_INFINITY, ["failed unavailable"]],
])("Tilde fires once, so a store that fails %d times gives %j", async (failures, expected) => {
  const files = fileRunStore(tempFolder());
  let left = failures;
  const store = { ...files, read: (key) => (left-- > 0 ? Promise.reject(new Error("down")) : files.read(key)) };
  const { tilde, runs } = await start({ store, timeoutMs: failures === 1 ? 60_000 : 1000 });
  await tilde.tick("daily").ended;
  expect(await runs()).toEqual(expected);
});

test("a skip whose line Tilde does not take is not marked completed", async () => {
  const { tilde, agent } = await start({ runUpdate: true });
  agent.handler = (ctx) => {
    ctx.reason = () => Promise.reject(new Error("down"));
    reportOutcome("skipped");
  };
  const { invocation, ended } = tilde.tick("daily");
  await ended;
  expect([invocation.run.status, agent.logs.at(-1).event]).toEqual(["waiting", "routine.unrecorded"]);
});

test("a skip whose line is lost without a word does not pass for work done", async () => {
  const { tilde, agent, runs } = await start({ runUpdate: true, switches: { reasoningDeltas: "lost" } });
  agent.handler = () => reportOutcome("skipped");
  await tilde.tick("daily").ended;
  expect(await runs()).toEqual(["unknown"]);
});

test("what streamText gives is read to its end, for its reason and its usage", async () => {
  const usage = { inputTokens: { total: 4 }, outputTokens: { total: 2 } };
  const finish = { type: "finish", finishReason: { unified: "length" }, usage };
  const model = new MockLanguageModelV3({ doStream: async () => ({ stream: ReadableStream.from([finish]) }) });
  const { tilde, agent } = await start({
    handler: (_ctx, { prompt }) => streamText({ model, prompt, stopWhen: stepCountIs(2) }),
  });
  await tilde.tick("daily").ended;
  expect(agent.logs.at(-1)).toMatchObject({
    event: "routine.finished",
    reason: "length",
    usage: { inputTokens: 4, outputTokens: 2 },
  });
});

test("any prompt that a deploy accepts reaches the handler exactly as authored", async () => {
  const { tilde, agent, deploy } = await start({ context: false });
  const pieces = fc.constantFrom(
    "{{",
    "}}",
    "{",
    "}",
    "\\",
    "<!--",
    "-->",
    "{{scheduled_at}}",
    "\n",
    " ",
    "é",
    "字",
    "a",
    "$&",
  );
  const prompts = fc
    .tuple(fc.array(pieces, { minLength: 1, maxLength: 20 }), fc.constantFrom(1, 1, 900))
    .map(([list, times]) => list.join("").repeat(times).slice(0, 20_000).trim())
    .filter(Boolean);
  const timezones = fc.constantFrom("UTC", "Europe/Paris");
  await fc.assert(
    fc.asyncProperty(prompts, timezones, async (prompt, timezone) => {
      expect((await deploy({ ...daily, prompt, timezone })).ok).toBe(true);
      agent.turns.length = 0;
      while (agent.turns.length === 0) await tilde.tick("daily").ended;
      expect([agent.turns[0].prompt, tilde.host.invocations.at(-1).ctx.objective]).toEqual([prompt, prompt]);
    }),
    { numRuns: Number(process.env.RUNS ?? 12) },
  );
});

test("it needs a store and a handler, and no key", () => {
  expect(() => routineRunner({ handler() {} })).toThrow("routineRunner: store is required");
  expect(routineRunner({ store: fileRunStore(tempFolder()), handler() {} })).toBeTypeOf("function");
});

test("a plain tick makes 14 calls to the store", async () => {
  const files = fileRunStore(tempFolder());
  const store = { claim: vi.fn(files.claim), read: vi.fn(files.read), release: vi.fn(files.release.bind(files)) };
  const { tilde, agent } = await start({ store });
  followClock(tilde);
  for (const _ of ["fills one place", "and the other"]) await tilde.tick("daily").ended;
  vi.clearAllMocks();
  await tilde.tick("daily").ended;
  expect([Object.values(store).flatMap(({ mock }) => mock.calls).length, endings(agent)[2]]).toEqual([14, "completed"]);
});
