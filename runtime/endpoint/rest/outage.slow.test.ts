import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createClient } from "redis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { endings, startRoutine as start, statuses } from "../../../fixtures/testing/agent.js";
import { PROGRAMS } from "../../../fixtures/testing/programs.js";
import { tempFolder } from "../../../fixtures/testing/project.js";
import { startRedis } from "../../../fixtures/testing/redis.js";
import { MINUTE_MS } from "../../base/time.js";
import { fileRunStore, redisRunStore } from "../../entries/endpoint.js";
import { digestOf } from "../../run/claims.js";

describe("when Tilde cannot be asked", () => {
  test.each([
    ["it hangs", "hang", "did not answer in time"],
    ["it is down", "drop", "Cannot reach Tilde"],
    ["it answers 429", { status: 429 }, "HTTP 429"],
    ["it answers 500", { status: 500 }, "HTTP 500"],
    ["the key cannot read routines", { status: 403 }, "refused tilde.apiKey"],
  ])("because %s, there is no turn until it can", async (_name, fault, cause) => {
    const { tilde, agent } = await start({ timeoutMs: 6000 });
    tilde.delivery.automatic = false;
    tilde.intercept = () => fault;
    const { turn } = tilde.tick("a");
    expect([(await tilde.delivery.send(turn)).status, agent.turns]).toEqual([503, []]);
    expect(agent.logs).toMatchObject([
      { event: "routine.unavailable", cause: expect.stringContaining(cause), claimsFreed: true },
    ]);
    tilde.intercept = () => undefined;
    await tilde.delivery.deliver(turn);
    expect([turn.status, agent.turns.map(({ transport }) => transport.kind)]).toEqual(["completed", ["tilde-routine"]]);
  });

  test("for a moment, twelve catch-up firings still run once", async () => {
    const { tilde, agent } = await start({
      cron: "*/2 * * * *",
      now: Date.now() - 24 * MINUTE_MS,
      switches: { missedTicks: "caught-up" },
    });
    tilde.failNext("automations-get", ...Array(12).fill({ status: 429 }));
    await Promise.all(tilde.advanceTo(Date.now(), { outage: true }).map(({ ended }) => ended));
    expect(endings(agent).sort()).toEqual(["completed", ...Array(11).fill("skipped (duplicate-tick)")]);
  });

  test.each(["automations-get", "automations-list-executions"])(
    "because one %s hangs, a stopped routine does not run",
    async (operation) => {
      const { tilde, agent } = await start();
      tilde.delivery.automatic = false;
      const { turn } = tilde.tick("a");
      tilde.edit("a", (routine) => Object.assign(routine, { enabled: false }));
      tilde.failNext(operation, "hang");
      await tilde.delivery.deliver(turn);
      expect([statuses(agent), agent.turns]).toEqual([["skipped"], []]);
    },
  );
});

test("a slow Tilde still confirms", async () => {
  const { tilde, agent } = await start();
  tilde.latencyMs = 1600;
  await tilde.tick("a").ended;
  expect(agent.turns[0].transport).toMatchObject({ slug: "a", trigger: "schedule" });
});

describe("a store that fails", () => {
  test("is slow to free a claim: the retry waits for it, and is no duplicate", async () => {
    const real = fileRunStore(tempFolder());
    let failures = 1;
    const store = {
      ...real,
      claim: (key, ...rest) =>
        key.startsWith("tick") && failures-- > 0 ? Promise.reject(new Error("x")) : real.claim(key, ...rest),
      release: (...args) => setTimeout(1200).then(() => real.release(...args)),
    };
    const { tilde, agent } = await start({ store });
    await tilde.tick("a").ended;
    expect([agent.logs[0].claimsFreed, statuses(agent), agent.turns.length]).toEqual([false, ["completed"], 1]);
  });

  test.skipIf(!PROGRAMS["redis-server"])(
    "by not answering gives 503, and the claim that lands later is freed",
    async () => {
      const redis = await startRedis();
      const client = await createClient(redis)
        .on("error", () => {})
        .connect();
      onTestFinished(() => client.destroy());
      const { tilde, agent } = await start({ store: redisRunStore(client) });
      tilde.delivery.automatic = false;
      const { turn } = tilde.tick("a");
      redis.signal("SIGSTOP");
      expect((await tilde.delivery.send(turn)).status).toBe(503);
      expect((await tilde.delivery.send(tilde.chat("Hello").turn)).status).toBe(200);
      redis.signal("SIGCONT");
      await vi.waitFor(async () => expect((await tilde.delivery.send(turn)).status).toBe(200), { timeout: 10_000 });
      expect(agent.turns[1].transport).toMatchObject({ slug: "a", attempt: 2 });
    },
  );
});

test("claims that a power cut left empty neither block a turn that never started, nor prove one completed", async () => {
  const { tilde, agent } = await start();
  tilde.delivery.automatic = false;
  const [done, lost] = [tilde.tick("a").turn, tilde.tick("a").turn];
  await tilde.delivery.deliver(done);
  const names = readdirSync(agent.storeFolder).filter((name) => /^(?:ending|completed)-/.test(name));
  const { session, messages } = lost.chat_request;
  const turn = digestOf("factory", tilde.routine("a").id, session.session_id, messages[0].id);
  for (const name of [...names, `turn-${turn}.claim`]) writeFileSync(join(agent.storeFolder, name), "");
  await Promise.all([tilde.delivery.deliver(done), tilde.delivery.deliver(lost)]);
  expect([done.error_message, lost.status]).toEqual([expect.stringContaining("(abandoned)"), "completed"]);
});
