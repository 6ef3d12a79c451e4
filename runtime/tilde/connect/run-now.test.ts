import { expect, onTestFinished, test, vi } from "vitest";
import { deployToConnect, reachConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { runRoutine } from "../../entries/deploy.js";
import { openScheduler } from "../open.js";
import { manualObjective, readObjective } from "./objective.js";
import { manualTitle, manualToken } from "./title.js";

const PROMPT = "Fill in {{name}}.";

async function start() {
  const tilde = await startConnect({ now: Date.parse("2031-05-05T05:05:05Z") });
  await deployToConnect(tilde, manifestOf([{ slug: "a", prompt: PROMPT }]));
  const open = () => openScheduler(manifestOf([]), reachConnect(tilde));
  const scheduler = await open();
  const routine = await scheduler.get("a");
  const runs = async () => (await scheduler.listRuns(routine, { count: 10, now: new Date(tilde.state.now) })).runs;
  return { tilde, scheduler, routine, runs, runNow: async (key) => (await open()).runNow(routine, key) };
}

test("a run by hand has the authored prompt, the agent as its only participant, and the time of Tilde's clock", async () => {
  const { tilde, runNow, runs } = await start();
  await runNow("key");
  const [{ ctx }] = tilde.host.invocations;
  expect(readObjective(ctx.objective)).toMatchObject({ prompt: PROMPT, cause: { trigger: "manual" } });
  expect(ctx.participants).toMatchObject([{ agentId: tilde.agent.id }]);
  expect((await runs())[0].startedAt.toISOString()).toMatch(/^2031-05-05T05:05/);
});

test("calls at once start one run for each key", async () => {
  const { tilde, runNow } = await start();
  const started = await Promise.all(["one", "one", "one", "two"].map(runNow));
  expect([new Set(started.map(({ runId }) => runId)).size, tilde.state.threads.size, tilde.state.runs.size]).toEqual([
    2, 2, 2,
  ]);
});

test.each([
  ["CreateThread", "lose-reply"],
  ["CreateThread", "drop"],
  ["StartRun", "lose-reply"],
])("%s failing with %s leaves one thread and one run", async (operation, fault) => {
  const { tilde, runNow } = await start();
  tilde.failNext(operation, fault, fault);
  await runNow("key");
  expect([tilde.state.threads.size, tilde.state.runs.size]).toEqual([1, 1]);
});

test("where another process got in first, its run is the one, and is listed once", async () => {
  const { tilde, routine, runNow, runs } = await start();
  const token = manualToken(routine.id, "key");
  const theirs = {};
  tilde.intercept = ({ operation }) => {
    if (operation !== "CreateThread") return;
    const thread = tilde.state.openThread(manualTitle("a", new Date(tilde.state.now), token), tilde.agent.id, [
      { agentId: tilde.agent.id },
    ]);
    const objective = manualObjective(tilde.routine("a").prompt, token);
    Object.assign(theirs, Object.assign(tilde.host.start(thread, objective).run, { idempotencyKey: token }));
  };
  expect((await runNow("key")).runId).toBe(theirs.id);
  expect(await runs()).toMatchObject([{ sessionId: theirs.threadId }]);
});

test.each([{ online: false }, { paused: true }])(
  "an agent that is %j is named as the cause, and the key works later",
  async (state) => {
    const { tilde, runNow } = await start();
    Object.assign(tilde.agent, state);
    await expect(runNow("key")).rejects.toMatchObject({
      kind: "refused",
      message: expect.stringContaining("offline or paused"),
    });
    Object.assign(tilde.agent, { online: true, paused: false });
    await runNow("key");
    expect([tilde.state.threads.size, tilde.state.runs.size]).toEqual([1, 1]);
  },
);

test("following a run outlasts the hour that the runner allows it", async () => {
  const { tilde } = await start();
  const timeout = vi.spyOn(AbortSignal, "timeout");
  onTestFinished(() => timeout.mockRestore());
  await runRoutine(manifestOf([{ slug: "a", prompt: PROMPT }]), "a", { ...reachConnect(tilde), follow: true });
  expect(timeout).toHaveBeenCalledWith(3_630_000);
});
