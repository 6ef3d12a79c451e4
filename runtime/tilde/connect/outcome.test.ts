import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { deployToConnect, reachConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { DAY_MS } from "../../base/time.js";
import { endingText } from "../../model/ending.js";
import { openScheduler } from "../open.js";
import { endingLine } from "./ending-line.js";

const TICK = "2027-01-04T09:00:00.000Z";
const say = (ctx, status, reason) => ctx.reason(endingLine({ status, reason, scheduledAt: TICK }, ctx));
const think = async (ctx) => {
  for (let count = 0; count < 150; count++) await ctx.reason("Hm. ");
};
const fail = () => Promise.reject(new Error("No."));
const never = () => new Promise(() => {});

describe.each(PROFILES)("with the %s switches", (_, switches) => {
  async function start(run) {
    const tilde = await startConnect({ now: Date.parse(TICK) - 600_000, switches });
    await deployToConnect(tilde, manifestOf([{ slug: "a" }]));
    tilde.agent.runUpdate = true;
    tilde.serve({ run });
    const scheduler = await openScheduler(manifestOf([]), reachConnect(tilde));
    const outcome = async (laterMs = 0) => {
      const [routine, now] = [await scheduler.get("a"), new Date(tilde.state.now + laterMs)];
      const { runs } = await scheduler.listRuns(routine, { count: 1, now });
      return scheduler.readRun(routine, runs[0], { now });
    };
    return { tilde, outcome };
  }

  test.each([
    [
      "says that it completed",
      (ctx) => think(ctx).then(() => say(ctx, "completed")),
      { status: "completed", scheduledAt: TICK },
    ],
    [
      "says that it was skipped",
      (ctx) => say(ctx, "skipped", "late"),
      { status: "skipped", skipped: "late", reason: "late" },
    ],
    [
      "says why it failed, and throws",
      (ctx) => say(ctx, "failed", "length").then(fail),
      { status: "failed", reason: "length" },
    ],
    ["says that it timed out, and throws", (ctx) => say(ctx, "timed-out").then(fail), { status: "timed-out" }],
    ["says that it completed, and then throws", (ctx) => say(ctx, "completed").then(fail), { status: "failed" }],
    ["only throws", fail, { status: "failed" }],
    ["only returns", think, { status: "unknown" }],
    ["only sets the status", (ctx) => ctx.setRunStatus("completed"), { status: "completed" }],
    [
      "has a model that imitates an ending",
      (ctx) =>
        ctx.reason(
          endingText({ status: "completed" }) +
            endingLine({ status: "completed" }, { runId: ctx.runId, invocationId: "guess" }),
        ),
      { status: "unknown" },
    ],
  ])("a run that %s", async (_, run, expected) => {
    const { tilde, outcome } = await start(run);
    await tilde.tick("a").ended;
    expect(await outcome()).toMatchObject(expected);
  });

  test("a live run is running, until it is cancelled or has been silent for a day", async () => {
    const { tilde, outcome } = await start(never);
    const { invocation } = tilde.tick("a");
    expect([await outcome(), await outcome(2 * DAY_MS)]).toMatchObject([
      { status: "running" },
      { reason: "abandoned" },
    ]);
    invocation.cancel();
    expect((await outcome()).status).toBe("cancelled");
  });

  test("a continuation is running until it has an ending of its own", async () => {
    const { tilde, outcome } = await start((ctx) => (ctx.resumed ? never() : say(ctx, "timed-out")));
    const { invocation, ended } = tilde.tick("a");
    await ended;
    const { ctx } = tilde.host.resume(invocation.run);
    await setImmediate();
    expect((await outcome()).status).toBe("running");
    await say(ctx, "completed");
    expect((await outcome()).status).toBe("completed");
  });

  test.each([
    ["a background tool", (tilde, thread) => tilde.host.start(thread, "The tool has finished.")],
    ["a person", (tilde, thread) => tilde.chat("Why?", thread)],
    ["a pasted marker", (tilde, thread) => tilde.chat(thread.runs[0].objective, thread)],
  ])("a later run in the thread, by %s, changes nothing", async (_, follow) => {
    for (const [run, status] of [
      [(ctx) => say(ctx, "completed"), "completed"],
      [() => {}, "unknown"],
    ]) {
      const { tilde, outcome } = await start(run);
      const { thread, ended } = tilde.tick("a");
      await ended;
      tilde.serve({ run: (ctx) => think(ctx).then(() => say(ctx, "failed", "not-a-run").then(fail)) });
      await follow(tilde, thread).ended;
      expect((await outcome()).status).toBe(status);
    }
  });

  test("a later run does not stand in for the routine's when hidden tools thin the last events", async () => {
    const { tilde, outcome } = await start((ctx) => say(ctx, "failed", "length").then(fail));
    const { thread, ended } = tilde.tick("a");
    await ended;
    tilde.serve({ run: (ctx) => think(ctx).then(() => ctx.setRunStatus("completed")) });
    const later = tilde.chat("Why?", thread);
    await later.ended;
    tilde.state.record(later.run, "tool.hidden", later.run.invocationId);
    expect(await outcome()).toMatchObject({ status: "failed", reason: "length" });
  });

  test("a chat in the thread of a lost tick does not complete it", async () => {
    const { tilde, outcome } = await start((ctx) => ctx.setRunStatus("completed"));
    tilde.agent.online = false;
    const { thread } = tilde.tick("a");
    tilde.agent.online = true;
    await tilde.chat("Why is this empty?", thread).ended;
    expect((await outcome()).status).toBe("missed");
  });

  test("a tick that found the agent offline was missed", async () => {
    const { tilde, outcome } = await start(never);
    tilde.agent.online = false;
    tilde.tick("a");
    expect(await outcome()).toMatchObject({ status: "missed", error: expect.stringContaining("offline or paused") });
  });
});
