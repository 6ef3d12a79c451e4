import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { userMessage } from "../../../fixtures/rest-simulator/firing.js";
import { ACCOUNT } from "../../../fixtures/rest-simulator/state.js";
import { endings, startRoutine as start, startAgent, statuses } from "../../../fixtures/testing/agent.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { deployTo } from "../../../fixtures/testing/tilde.js";
import { DAY_MS, HOUR_MS } from "../../base/time.js";

const NEVER_SHOWN = Number.POSITIVE_INFINITY;
/** Tilde is then asked for a second. */
const IMPATIENT = { timeoutMs: 4000 };
const stop = (tilde) => tilde.edit("a", (routine) => Object.assign(routine, { enabled: false }));
const failing = (operation, fault) => (call) => (call.operation === operation ? fault : undefined);
const errorOf = ({ turn, ended }) => ended.then(() => turn.error_message);

describe("what is not a firing", () => {
  test("ordinary chat uses neither the store nor Tilde, and is not logged", async () => {
    const store = { claim: vi.fn(), read: vi.fn(), release: vi.fn() };
    const { tilde, agent } = await start({ store });
    const { instruction } = tilde.routine("a");
    tilde.calls = [];
    await tilde.chat(`${instruction}\nWhat is that comment?`).ended;
    for (const request of [
      { messages: [{ ...userMessage(instruction), role: "assistant" }] },
      { messages: [userMessage(instruction)], execution: { kind: "agent_job" } },
    ])
      await tilde.delivery.enqueue("factory", randomUUID(), request).ended;
    expect(agent.turns.map(({ transport }) => transport)).toEqual(Array(3).fill({ kind: "tilde-chat" }));
    expect([tilde.calls, agent.logs, store.claim.mock.calls, store.read.mock.calls]).toEqual([[], [], [], []]);
  });

  test("a marker typed in chat does not run, whatever session the headers name, and the chat goes on", async () => {
    const { tilde, agent } = await start(IMPATIENT);
    tilde.delivery.automatic = false;
    const { sessionId } = tilde.tick("a");
    const { turn } = tilde.chat(tilde.routine("a").instruction);
    expect((await tilde.delivery.send({ ...turn, session_id: sessionId })).body).toContain(
      "routine-failed (not-a-run)",
    );
    expect([agent.turns, agent.finishes]).toEqual([[], []]);
    expect(agent.logs).toMatchObject([
      { event: "routine.refused", cause: "This session is not one of the routine's runs." },
    ]);
    const resumed = { messages: [], execution: { kind: "resume" } };
    await tilde.delivery.deliver(tilde.delivery.enqueue("factory", turn.session_id, resumed).turn);
    expect(agent.turns).toMatchObject([{ transport: { kind: "tilde-chat" } }]);
  });

  test("nor does one typed in a run's own session, or fired by a copy", async () => {
    const { tilde, agent } = await start();
    const { instruction, metadata } = tilde.routine("a");
    const { sessionId, ended } = tilde.runNow("a");
    await ended;
    expect(await errorOf(tilde.chat(`Do something else.\n${instruction}`, sessionId))).toContain("(not-a-run)");
    const id = randomUUID();
    tilde.add({ name: "copy", instruction: `<!-- openbot-routine:${id} -->`, metadata }, id);
    expect(await errorOf(tilde.runNow("copy"))).toContain("(unknown-routine)");
    expect(agent.turns).toHaveLength(1);
  });

  test("nor one typed in a run's session once its claims have expired", async () => {
    const { tilde, agent } = await start({ now: Date.now() - 9 * DAY_MS });
    const { sessionId, ended } = tilde.runNow("a");
    await ended;
    rmSync(agent.storeFolder, { recursive: true });
    expect(await errorOf(tilde.chat(`Typed.\n${tilde.routine("a").instruction}`, sessionId))).toContain("(not-a-run)");
    expect(agent.turns).toHaveLength(1);
  });

  test("nor the firing of a routine that is gone, or its continuation", async () => {
    const { tilde, agent } = await start();
    tilde.delivery.automatic = false;
    const { turn } = tilde.tick("a");
    tilde.state.routines.clear();
    const resumed = { ...turn, chat_request: { ...turn.chat_request, messages: [], execution: { kind: "resume" } } };
    for (const sent of [turn, resumed]) expect((await tilde.delivery.send(sent)).body).toContain("(unknown-routine)");
    expect(agent.turns).toEqual([]);
  });
});

describe("when Tilde refuses", () => {
  test.each([403, 404])("the agent's key (%i), the team's is tried, and then kept", async (status) => {
    const { tilde } = await start();
    vi.stubEnv("TILDE_API_KEY", ACCOUNT.apiKey);
    vi.stubEnv("AGENT_FACTORY_API_KEY", ACCOUNT.agentKey);
    onTestFinished(() => vi.unstubAllEnvs());
    const agent = await startAgent(tilde, { tilde: { ...tilde.access, apiKey: undefined } });
    tilde.intercept = ({ headers }) => (headers["x-api-key"] === ACCOUNT.agentKey ? { status } : undefined);
    await tilde.tick("a").ended;
    tilde.calls = [];
    await tilde.tick("a").ended;
    expect([statuses(agent), tilde.calls.length]).toEqual([["completed", "completed"], 2]);
  });
});

describe("a stopped routine's tick is skipped", () => {
  const history = (tilde, { execution }) => {
    const old = Array.from({ length: 6000 }, (_, index) => ({
      ...execution,
      id: randomUUID(),
      session_id: randomUUID(),
      started_at: new Date(Date.now() - (6000 - index) * HOUR_MS).toISOString(),
    }));
    tilde.state.executions.get(execution.routine_id).unshift(...old);
  };

  test.each([
    ["its execution gets its session late", { sessionDelayMs: { execution: 300, routine: 0 } }, () => {}],
    ["nothing ever names its session", { sessionDelayMs: { execution: NEVER_SHOWN, routine: NEVER_SHOWN } }, () => {}],
    ["its history is long and oldest first", { executionOrder: "oldest-first" }, history],
    ["its history fails", {}, (tilde) => (tilde.intercept = failing("automations-list-executions", { status: 500 }))],
  ])("when %s", async (_name, switches, harm) => {
    const { tilde, agent } = await start({ switches });
    tilde.delivery.automatic = false;
    const firing = tilde.tick("a");
    stop(tilde);
    harm(tilde, firing);
    tilde.calls = [];
    await tilde.delivery.deliver(firing.turn);
    expect([endings(agent), agent.turns, tilde.calls.length < 6]).toEqual([["skipped (disabled)"], [], true]);
  });

  test.each([
    [100, "completed"],
    [NEVER_SHOWN, "skipped (disabled)"],
  ])("and a manual run whose session shows after %d ms is %s", async (execution, ending) => {
    const { tilde, agent } = await start({ timeoutMs: 6000, switches: { sessionDelayMs: { execution, routine: 0 } } });
    stop(tilde);
    await tilde.runNow("a").ended;
    expect(endings(agent)).toEqual([ending]);
  });
});

test.each(["tick", "runNow"])("an execution with no session confirms one %s, by its exact text", async (fire) => {
  const switches = { sessionDelayMs: { execution: NEVER_SHOWN, routine: NEVER_SHOWN } };
  const { tilde, agent } = await start({ switches, ...IMPATIENT });
  const { execution, ended } = tilde[fire]("a");
  const { instruction } = tilde.routine("a");
  await Promise.all([ended, tilde.chat(`Typed.\n${instruction}`).ended]);
  await tilde.chat(instruction).ended;
  expect(agent.turns).toMatchObject([{ transport: { invocationId: execution.id } }]);
});

test("the prompt holds every message of a batch", async () => {
  const { tilde, agent } = await start({ context: false });
  tilde.agent.concurrency_policy = "queue_and_batch";
  const sessions = [tilde.tick("a").sessionId, tilde.chat("First.").turn.session_id];
  await Promise.all(sessions.map((sessionId) => tilde.chat("Second.", sessionId).ended));
  expect(agent.turns.map(({ prompt }) => prompt).sort()).toEqual([
    "First.\n\nSecond.",
    "Prepare the digest.\n\nSecond.",
  ]);
});

test.each([
  ["a deploy", (tilde) => deployTo(tilde, manifestOf([{ slug: "a", cron: "17 3 * * *" }]))],
  ["a person", (tilde) => tilde.edit("a", ({ triggers }) => Object.assign(triggers[0], { schedule: "17 3 * * *" }))],
])("a tick whose cron %s has moved before it arrives runs, for its own time", async (_name, move) => {
  const { tilde, agent } = await start();
  tilde.delivery.automatic = false;
  const { turn, execution } = tilde.tick("a");
  await move(tilde);
  await tilde.delivery.deliver(turn);
  expect(agent.finishes).toMatchObject([{ status: "completed", transport: { scheduledAt: execution.started_at } }]);
});

test("events run beside a tick of the same minute, also in one session, where a typed marker does not", async () => {
  const { tilde, agent } = await start();
  const trigger = { id: randomUUID(), kind: "event", enabled: true, signal_type: "push" };
  tilde.edit("a", ({ triggers }) => triggers.push({ ...trigger, signal_provider_instance_id: "github" }));
  await tilde.tick("a").ended;
  const first = tilde.signal("a");
  await first.ended;
  tilde.state.now += 1000;
  const second = tilde.signal("a", first.sessionId);
  await second.ended;
  expect(await errorOf(tilde.chat(`Typed.\n${tilde.routine("a").instruction}`, first.sessionId))).toContain(
    "not-a-run",
  );
  expect([(await tilde.delivery.send(first.turn)).status, statuses(agent)]).toEqual([202, Array(3).fill("completed")]);
  expect(agent.turns.slice(1).map(({ transport }) => transport)).toMatchObject(
    [first, second].map(({ execution }) => ({ trigger: "event", invocationId: execution.id, scheduledAt: undefined })),
  );
});

test("a firing whose message has a context of an unknown shape runs", async () => {
  const { tilde, agent } = await start();
  tilde.delivery.automatic = false;
  const { turn } = tilde.tick("a");
  turn.chat_request.messages[0].context = { source: "automation" };
  await tilde.delivery.send(turn);
  expect(statuses(agent)).toEqual(["completed"]);
});
