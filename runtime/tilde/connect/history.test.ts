import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cronTrigger } from "../../../fixtures/connect-simulator/simulator.js";
import { PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { deployToConnect, reachConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import { openScheduler } from "../open.js";
import { ALL_TIME, isSmallest, partsOf } from "./spans.js";

const START = Date.parse("2026-12-30T21:17:00Z");

async function start(cron, switches = {}) {
  const tilde = await startConnect({ now: START, switches });
  // A thread is left all the same, and no run has to be simulated.
  const pass = (ms) => {
    tilde.agent.online = false;
    tilde.advanceTo(tilde.state.now + ms);
    tilde.agent.online = true;
  };
  const deploy = (sketch) =>
    deployToConnect(
      tilde,
      manifestOf([
        { slug: "a_b", ...sketch },
        { slug: "a-b", cron: "0 0 * * 1" },
      ]),
    );
  await deploy({ cron });
  const scheduler = await openScheduler(manifestOf([]), reachConnect(tilde));
  const routine = () => scheduler.get("a_b");
  const list = async (count, before) => {
    const listed = await routine();
    tilde.calls = [];
    return scheduler.listRuns(listed, { count, before, now: new Date(tilde.state.now) });
  };
  const threads = () =>
    [...tilde.state.threads.values()]
      .filter(({ title }) => title.startsWith("a_b ["))
      .map(({ id }) => id)
      .reverse();
  const searches = () => tilde.calls.filter(({ operation }) => operation === "ListSessions");
  return { tilde, scheduler, pass, deploy, routine, list, threads, searches };
}

test("spans tile time, and each holds just the times that start with its prefix", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1.7e12, max: 1.9e12 }), (time) => {
      for (let span = ALL_TIME; !isSmallest(span); ) {
        const parts = partsOf(span, time - 400 * DAY_MS, time + 400 * DAY_MS);
        expect(parts.slice(1).map(({ start }) => start)).toEqual(parts.slice(0, -1).map(({ end }) => end));
        span = parts.find(({ start, end }) => start <= time && time < end);
        const edges = [span.start - 1, span.start, span.end - 1, span.end];
        expect(edges.map((edge) => new Date(edge).toISOString().startsWith(span.prefix))).toEqual([
          false,
          true,
          true,
          false,
        ]);
      }
    }),
  );
});

test.each([
  ["every minute", "* * * * *", DAY_MS, 2],
  ["hourly", "0 * * * *", 40 * DAY_MS, 2],
  ["on weekdays", "0 9 * * 1-5", 400 * DAY_MS, 2],
  ["yearly", "0 9 1 6 *", 3000 * DAY_MS, 1],
  ["in a burst once a year", "* 9-10 1 6 *", 900 * DAY_MS, 20],
])("the last runs of a routine that fires %s take few searches", async (_, cron, ms, most) => {
  const { pass, list, threads, searches } = await start(cron);
  pass(ms);
  const { runs } = await list(5);
  expect(runs.length).toBeGreaterThanOrEqual(5);
  expect(runs.map(({ sessionId }) => sessionId)).toEqual(threads().slice(0, runs.length));
  expect(searches().length).toBeLessThanOrEqual(most);
});

test("a long time switched off is crossed in few searches", async () => {
  const { pass, deploy, list, threads, searches } = await start("* * * * *");
  pass(5 * HOUR_MS);
  await deploy({ cron: "* * * * *", enabled: false });
  pass(700 * DAY_MS);
  await deploy({ cron: "* * * * *" });
  pass(120_000);
  const { runs } = await list(10);
  expect(runs.map(({ sessionId }) => sessionId)).toEqual(threads().slice(0, Math.max(10, runs.length)));
  expect(searches().length).toBeLessThan(60);
});

describe.each(PROFILES)("with the %s switches", (_, switches) => {
  test("paging reaches every run once, across changes of cadence and runs by hand", async () => {
    const { tilde, scheduler, pass, deploy, routine, list, threads } = await start("*/2 * * * *", switches);
    pass(5 * HOUR_MS + 30_000);
    await scheduler.runNow(await routine(), "first");
    await deploy({ cron: "0 9 1 * *" });
    pass(100 * DAY_MS);
    await deploy({ cron: "0 * * * *" });
    pass(DAY_MS);
    await scheduler.runNow(await routine(), "second");
    tilde.chat(`What about ${tilde.state.threads.get(threads()[1]).title}?`);
    const seen = [];
    for (let isAll = false; !isAll; ) {
      const page = await list(20, seen.at(-1)?.startedAt);
      seen.push(...page.runs);
      isAll = page.isAll;
    }
    expect(seen.map(({ sessionId }) => sessionId)).toEqual(threads());
    expect(seen.filter(({ trigger }) => trigger === "manual")).toHaveLength(2);
  });

  test("after an outage, the one firing is listed at the oldest missed time", async () => {
    const { tilde, list } = await start("0 * * * *", switches);
    tilde.advanceTo(START + 5 * DAY_MS, { outage: true });
    expect(await list(1)).toMatchObject({ runs: [{ startedAt: new Date("2026-12-30T22:00:00Z") }] });
  });
});

test("the latest firing is found though its thread was renamed, or a signal fired it", async () => {
  const { tilde, list } = await start("0 * * * *");
  tilde.tick("a_b").thread.title = "Renamed";
  expect((await list(5)).runs).toMatchObject([{ trigger: "schedule", startedAt: new Date(tilde.state.now) }]);
  tilde.edit("a_b", { trigger: { kind: { case: "signal", value: { signalType: "push" } } } });
  const { thread } = tilde.tick("a_b");
  tilde.edit("a_b", { trigger: cronTrigger("0 * * * *") });
  expect((await list(5)).runs).toMatchObject([{ trigger: "event", sessionId: thread.id }]);
});

test("an ingress token is shared, and renewed once it has expired", async () => {
  const { tilde, scheduler, pass, routine } = await start("0 9 * * *");
  const [listed, query] = [await routine(), { count: 1, now: new Date(START) }];
  for (const _ of [1, 2]) {
    await Promise.all([1, 2, 3].map(() => scheduler.listRuns(listed, query)));
    pass(HOUR_MS);
  }
  expect(tilde.calls.filter(({ operation }) => operation === "IssueIngressToken")).toHaveLength(2);
});

test("a person's thread with a tick's title, or with a time to come, is no run", async () => {
  const { tilde, list } = await start("0 * * * *");
  const { thread } = tilde.tick("a_b");
  for (const title of [thread.title, thread.title.replace("2026", "2030")])
    tilde.chat("Hello", tilde.state.openThread(title, tilde.agent.id, [{ agentId: tilde.agent.id }]));
  expect((await list(5)).runs).toMatchObject([{ sessionId: thread.id }]);
});

test("a key that has started a run gives that run again, after a deploy has changed the routine", async () => {
  const { tilde, scheduler, deploy, routine } = await start("0 * * * *");
  const first = await scheduler.runNow(await routine(), "key");
  await deploy({ cron: "0 * * * *", prompt: "New." });
  expect([await scheduler.runNow(await routine(), "key"), tilde.state.runs.size]).toEqual([first, 1]);
});
