import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { createClient } from "redis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { signedRequest } from "../../fixtures/rest-simulator/delivery.js";
import { userMessage } from "../../fixtures/rest-simulator/firing.js";
import { ACCOUNT } from "../../fixtures/rest-simulator/state.js";
import { PROFILES } from "../../fixtures/rest-simulator/switches.js";
import { startAgent } from "../../fixtures/testing/agent.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { PROGRAMS } from "../../fixtures/testing/programs.js";
import { tempFolder } from "../../fixtures/testing/project.js";
import { startRedis } from "../../fixtures/testing/redis.js";
import { deployTo, startTilde } from "../../fixtures/testing/tilde.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/time.js";
import { fileRunStore, redisRunStore, routineEndpoint } from "../entries/endpoint.js";

async function start({ cron = "0 9 * * *", now, switches, ...options } = {}) {
  const tilde = await startTilde({ switches, now });
  await deployTo(tilde, manifestOf([{ slug: "a", cron }]));
  return { tilde, agent: await startAgent(tilde, options) };
}
const statuses = (agent) => agent.finishes.map(({ status }) => status);

describe.each(PROFILES)("with the %s switches", (_name, switches) => {
  test("a tick is one turn, with its descriptor, its prompt and two log lines", async () => {
    const { tilde, agent } = await start({ switches });
    const { execution, sessionId, turn, ended } = tilde.tick("a");
    await ended;
    const ids = {
      routineId: execution.routine_id,
      slug: "a",
      invocationId: execution.id,
      trigger: "schedule",
      scheduledAt: execution.started_at,
      attempt: 1,
      sessionId,
    };
    expect(agent.turns).toEqual([
      {
        transport: { kind: "tilde-routine", ...ids, interactive: false },
        prompt: "Prepare the digest.",
        signal: expect.any(AbortSignal),
      },
    ]);
    expect(agent.logs).toMatchObject([
      { event: "routine.started", ...ids, messageId: turn.chat_request.messages[0].id },
      { event: "routine.finished", ...ids, status: "completed" },
    ]);
    expect([turn.status, statuses(agent)]).toEqual(["completed", ["completed"]]);
  });

  test("concurrent and later deliveries of it are duplicates", async () => {
    const { tilde, agent } = await start({ switches });
    tilde.delivery.automatic = false;
    const { turn } = tilde.tick("a");
    const replies = await Promise.all(Array.from({ length: 8 }, () => tilde.delivery.send(turn)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, ...Array(7).fill(202)]);
    expect(await tilde.delivery.send({ ...turn, session_id: randomUUID() })).toMatchObject({
      status: 202,
      body: '{"status":"duplicate"}',
    });
    turn.chat_request.messages[0].id = "a new id for the same firing";
    expect((await tilde.delivery.send(turn)).status).toBe(202);
    expect(agent.turns).toHaveLength(1);
  });

  test("a burst of catch-up executions runs once", async () => {
    const { tilde, agent } = await start({
      cron: "*/2 * * * *",
      now: Date.now() - 20 * MINUTE_MS,
      switches: { ...switches, missedTicks: "caught-up" },
    });
    const firings = tilde.advanceTo(Date.now(), { outage: true });
    await Promise.all(firings.map(({ ended }) => ended));
    expect([firings.length, agent.turns.length]).toEqual([10, 1]);
    expect(
      firings.filter(({ turn }) => turn.error_message?.startsWith("routine-skipped (duplicate-tick): ")),
    ).toHaveLength(9);
  });

  test("a continuation gets its run's transport, and takes no claim", async () => {
    const { tilde, agent } = await start({ switches });
    const { sessionId, turn, ended } = tilde.tick("a");
    await ended;
    tilde.calls = [];
    const retry = { messages: [{ ...turn.chat_request.messages[0], context: { type: "missing_send_retry" } }] };
    for (const request of [retry, retry, { messages: [], execution: { kind: "resume" } }])
      await tilde.delivery.enqueue("factory", sessionId, request).ended;
    await tilde.delivery.enqueue("factory", randomUUID(), retry).ended;
    expect(agent.turns.map(({ transport }) => transport)).toEqual([
      ...Array(4).fill(agent.turns[0].transport),
      { kind: "tilde-chat" },
    ]);
    expect(agent.finishes.filter(({ continuation }) => !continuation)).toHaveLength(1);
    expect(tilde.calls).toEqual([]);
  });
});

describe("misfires", () => {
  test.each([
    [4 * MINUTE_MS, "* * * * *", "completed"],
    [7 * MINUTE_MS, "* * * * *", "skipped"],
    [11 * HOUR_MS, "daily", "completed"],
    [13 * HOUR_MS, "daily", "skipped"],
  ])("%i ms after a tick of %s, a run is %s", async (delay, cadence, status) => {
    const tick = new Date(Date.now() - delay);
    const cron = cadence === "daily" ? `${tick.getUTCMinutes()} ${tick.getUTCHours()} * * *` : cadence;
    const { tilde, agent } = await start({ cron, now: tick - MINUTE_MS });
    const { turn, ended } = tilde.tick("a");
    await ended;
    expect([statuses(agent), agent.turns.length]).toEqual([[status], Number(status === "completed")]);
    expect(turn.error_message).toEqual(
      status === "skipped" ? expect.stringMatching(/^routine-skipped \(late\): /) : null,
    );
  });

  test("a disabled routine's tick and its continuation are skipped, and a manual run is not", async () => {
    const { tilde, agent } = await start({ now: Date.now() - 9 * DAY_MS });
    tilde.delivery.automatic = false;
    const { turn } = tilde.tick("a");
    tilde.edit("a", (routine) => Object.assign(routine, { enabled: false }));
    for (const execution of [null, { kind: "resume" }]) {
      expect(
        (await tilde.delivery.send({ ...turn, chat_request: { ...turn.chat_request, execution } })).body,
      ).toContain("routine-skipped (disabled)");
    }
    await tilde.delivery.deliver(tilde.runNow("a").turn);
    expect(agent.turns).toMatchObject([{ transport: { trigger: "manual", scheduledAt: undefined } }]);
  });
});

describe("confirmation", () => {
  test("ordinary chat uses neither the store nor Tilde, and is not logged", async () => {
    const store = { claim: vi.fn(), read: vi.fn(), release: vi.fn() };
    const { tilde, agent } = await start({ store });
    tilde.calls = [];
    await tilde.chat(`${tilde.routine("a").instruction}\nWhat is that comment?`).ended;
    expect(agent.turns[0].transport).toEqual({ kind: "tilde-chat" });
    expect([tilde.calls, agent.logs, store.claim.mock.calls, store.read.mock.calls]).toEqual([[], [], [], []]);
  });

  test("a marker typed in chat runs once, as unconfirmed chat, whatever session the headers name", async () => {
    const { tilde, agent } = await start();
    tilde.delivery.automatic = false;
    const { sessionId } = tilde.tick("a");
    const { turn } = tilde.chat(tilde.routine("a").instruction);
    for (const expected of [200, 202])
      expect((await tilde.delivery.send({ ...turn, session_id: sessionId })).status).toBe(expected);
    expect(agent.turns.map(({ transport }) => transport)).toEqual([{ kind: "tilde-chat", unconfirmed: true }]);
    expect(agent.logs[0]).toMatchObject({
      event: "routine.unconfirmed",
      cause: "This session is not one of the routine's runs.",
    });
  });

  test("a marker typed in a run's own session, or fired by a copy, is not that routine", async () => {
    const { tilde, agent } = await start();
    const { instruction, metadata } = tilde.routine("a");
    const { sessionId, ended } = tilde.runNow("a");
    await ended;
    await tilde.chat(`Do something else.\n${instruction}`, sessionId).ended;
    const id = randomUUID();
    tilde.add({ name: "copy", instruction: `<!-- openbot-routine:${id} -->`, metadata }, id);
    await tilde.runNow("copy").ended;
    expect(agent.turns.map(({ transport }) => transport.unconfirmed)).toEqual([undefined, true, true]);
  });

  test("after a run that was not confirmed, no marker in its session is a firing", async () => {
    const { tilde, agent } = await start();
    tilde.failNext("automations-get", { status: 403 });
    const { sessionId, ended } = tilde.tick("a");
    await ended;
    const { instruction } = tilde.routine("a");
    for (const text of [`Typed.\n${instruction}`, instruction]) await tilde.chat(text, sessionId).ended;
    expect(agent.turns.map(({ transport }) => transport)).toEqual(
      Array(2).fill({ kind: "tilde-chat", unconfirmed: true }),
    );
  });

  test("nor is one typed in a run's session once its claims have expired", async () => {
    const { tilde, agent } = await start({ now: Date.now() - 9 * DAY_MS });
    const { sessionId, ended } = tilde.runNow("a");
    await ended;
    rmSync(agent.storeFolder, { recursive: true });
    await tilde.chat(`Typed.\n${tilde.routine("a").instruction}`, sessionId).ended;
    expect(agent.turns.map(({ transport }) => transport.kind)).toEqual(["tilde-routine", "tilde-chat"]);
  });

  test("a slow Tilde still confirms", async () => {
    const { tilde, agent } = await start();
    tilde.latencyMs = 1600;
    await tilde.tick("a").ended;
    expect(agent.turns[0].transport).toMatchObject({ slug: "a", trigger: "schedule" });
  });

  test.each(["automations-get", "automations-list-executions"])(
    "one %s that hangs does not let a stopped routine run",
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

  test("executions that cannot be read are an error in the log", async () => {
    const { tilde, agent } = await start();
    tilde.failNext("automations-list-executions", { status: 403 });
    await tilde.tick("a").ended;
    expect(agent.turns[0].transport).toMatchObject({ slug: "a", trigger: "unknown" });
    expect(agent.logs[0]).toMatchObject({ event: "routine.trigger-unknown", cause: expect.stringContaining("403") });
  });

  test("the prompt holds every message of a batch", async () => {
    const { tilde, agent } = await start();
    tilde.agent.concurrency_policy = "queue_and_batch";
    for (const { sessionId } of [tilde.tick("a"), { sessionId: tilde.chat("First.").turn.session_id }])
      tilde.chat("Second.", sessionId);
    await vi.waitFor(
      () =>
        expect(agent.turns.map(({ prompt }) => prompt).sort()).toEqual([
          "First.\n\nSecond.",
          "Prepare the digest.\n\nSecond.",
        ]),
      { timeout: 10_000 },
    );
  });

  test("with no execution row yet, the last session confirms it", async () => {
    const { tilde, agent } = await start({
      switches: { sessionDelayMs: { execution: Number.POSITIVE_INFINITY, routine: 0 } },
    });
    const { sessionId, ended } = tilde.tick("a");
    await ended;
    expect(agent.turns[0].transport).toMatchObject({
      kind: "tilde-routine",
      invocationId: sessionId,
      trigger: "unknown",
    });
  });

  test.each([
    ["Tilde hangs", (tilde) => Object.assign(tilde, { intercept: () => "hang" }), "did not answer in time"],
    [
      "Tilde is down",
      (tilde) => Object.assign(tilde, { intercept: () => "drop" }),
      /Cannot reach Tilde|did not answer/,
    ],
    [
      "the key cannot read routines",
      (tilde) => Object.assign(tilde.state.switches, { agentKeyReadsRoutines: false }),
      "refused tilde.apiKey",
    ],
  ])("when %s, it runs once as unconfirmed chat, and the cause is an error in the log", async (_name, harm, cause) => {
    const tilde = await startTilde();
    await deployTo(tilde, manifestOf([{ slug: "a" }]));
    const logger = { info() {}, error: vi.fn() };
    const agent = await startAgent(tilde, { logger, tilde: { ...tilde.access, apiKey: ACCOUNT.agentKey } });
    harm(tilde);
    const { turn, ended } = tilde.tick("a");
    await ended;
    expect((await tilde.delivery.send(turn)).status).toBe(202);
    expect(agent.turns).toMatchObject([{ transport: { kind: "tilde-chat", unconfirmed: true } }]);
    expect(logger.error.mock.calls[0][0].cause).toMatch(cause);
  });
});

describe("a store that fails", () => {
  test.each(["turn", "tick", "session"])(
    "after taking the %s claim gives 503, and the retry is attempt 2",
    async (kind) => {
      const real = fileRunStore(tempFolder());
      let failures = 1;
      const claim = async (key, ...rest) => {
        const won = await real.claim(key, ...rest);
        if (key.startsWith(kind) && failures-- > 0) throw new Error("redis://user:password@host");
        return won;
      };
      const { tilde, agent } = await start({ store: { ...real, claim } });
      const { turn, ended } = tilde.tick("a");
      await ended;
      expect([turn.status, agent.turns.map(({ transport }) => transport.attempt)]).toEqual(["completed", [2]]);
      expect(agent.logs[0]).toMatchObject({
        event: "routine.unavailable",
        cause: "The run store failed (Error).",
        claimsFreed: true,
      });
    },
  );

  test("does not hold up a chat's continuation", async () => {
    const { tilde, agent } = await start({ store: { claim() {}, read: () => Promise.reject(new Error("down")) } });
    await tilde.delivery.enqueue("factory", randomUUID(), { messages: [], execution: { kind: "resume" } }).ended;
    expect(agent.turns).toMatchObject([{ transport: { kind: "tilde-chat", unconfirmed: true } }]);
  });

  test("is slow to free a claim: the retry waits for it, and is no duplicate", async () => {
    const real = fileRunStore(tempFolder());
    let failures = 1;
    const store = {
      ...real,
      claim: (key, ...rest) =>
        key.startsWith("tick") && failures-- > 0 ? Promise.reject(new Error("x")) : real.claim(key, ...rest),
      release: (...args) => setTimeout(700).then(() => real.release(...args)),
    };
    const { tilde, agent } = await start({ store });
    await tilde.tick("a").ended;
    expect([agent.logs[0].claimsFreed, statuses(agent), agent.turns.length]).toEqual([false, ["completed"], 1]);
  });

  test("keeps the claim of a process that died before the handler: each retry fails in sight", async () => {
    const real = fileRunStore(tempFolder());
    const { tilde, agent } = await start({ store: { ...real, claim: async () => false } });
    tilde.delivery.automatic = false;
    expect([(await tilde.delivery.send(tilde.tick("a").turn)).status, agent.turns]).toEqual([503, []]);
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

test("a request that ends while its start is being recorded has reached the handler", async () => {
  const [real, hangUp] = [fileRunStore(tempFolder()), new AbortController()];
  const claim = async (key, ...rest) => {
    if (key.startsWith("started")) await setTimeout(300, hangUp.abort());
    return real.claim(key, ...rest);
  };
  const { tilde, agent } = await start({ store: { ...real, claim } });
  tilde.delivery.automatic = false;
  const { turn } = tilde.tick("a");
  await tilde.delivery.send(turn, { signal: hangUp.signal });
  expect([(await tilde.delivery.send(turn)).status, agent.turns.length]).toEqual([202, 1]);
});

test("a request that ends during onStart starts no handler, and its redelivery runs", async () => {
  const hangUp = new AbortController();
  const onStart = () => {
    hangUp.abort();
    return setTimeout(300);
  };
  const { tilde, agent } = await start({ hooks: { onStart } });
  tilde.delivery.automatic = false;
  const { turn } = tilde.tick("a");
  await tilde.delivery.send(turn, { signal: hangUp.signal });
  expect((await tilde.delivery.send(turn)).status).toBe(200);
  expect(agent.turns.map(({ transport }) => transport.attempt)).toEqual([2]);
});

describe("the signature", () => {
  const body = JSON.stringify({ messages: [userMessage("Hello")] });
  const seconds = () => Math.floor(Date.now() / 1000);

  test.each([
    ["no headers", (url) => new Request(url, { method: "POST", body })],
    ["a GET", (url) => new Request(url)],
    ["another key", (url) => signedRequest(url, body, { key: "other" })],
    ["an old timestamp", (url) => signedRequest(url, body, { timestamp: seconds() - 310 })],
    ["a future timestamp", (url) => signedRequest(url, body, { timestamp: seconds() + 310 })],
    [
      "a changed timestamp",
      (url) => signedRequest(url, body, { headers: { "x-tilde-timestamp": `${seconds() - 9}` } }),
    ],
    ["a short signature", (url) => signedRequest(url, body, { headers: { "x-tilde-signature": "hmac-sha256=00" } })],
    ["a changed body", (url) => new Request(signedRequest(url, body), { body: `${body} ` })],
  ])("with %s gets 401 before anything else", async (_name, request) => {
    const { tilde, agent } = await start();
    tilde.calls = [];
    expect([(await fetch(request(agent.url))).status, agent.turns, tilde.calls]).toEqual([401, [], []]);
  });

  test("a body past the limit gets 413, declared or not", async () => {
    const { agent } = await start({ maxBodyBytes: body.length });
    const chunked = new Request(signedRequest(agent.url, `${body} `), {
      body: new Blob([`${body} `]).stream(),
      duplex: "half",
    });
    const requests = [signedRequest(agent.url, body), signedRequest(agent.url, `${body} `), chunked];
    expect(await Promise.all(requests.map(async (request) => (await fetch(request)).status))).toEqual([200, 413, 413]);
  });

  test("the handler can check it again: the request passes on byte for byte", async () => {
    const odd = `\uFEFF ${body.replace("Hello", "\\u0048é")}\n`;
    const { agent } = await start({
      handler: async (request) =>
        Response.json([Buffer.from(await request.arrayBuffer()).toString(), request.headers.get("x-tilde-signature")]),
    });
    const request = signedRequest(agent.url, odd);
    expect(await (await fetch(request)).json()).toEqual([odd, request.headers.get("x-tilde-signature")]);
  });
});

test.each([
  [{ signingKey: undefined }, "AGENT_FACTORY_WEBHOOK_SIGNING_KEY"],
  [{ signingKey: "" }, "signingKey is empty"],
  [{ signingKey: "key\n" }, "ends in a newline"],
  [{ tilde: undefined }, "AGENT_FACTORY_API_KEY or TILDE_API_KEY, TILDE_ORG_ID, TILDE_TEAM_ID are not set"],
  [{ store: undefined }, "store is required"],
  [{ timeoutMs: Number.POSITIVE_INFINITY }, "timeoutMs"],
])("construction with %j throws", (options, message) => {
  const good = {
    signingKey: "key",
    store: fileRunStore(tempFolder()),
    tilde: { apiKey: "k", orgId: "o", teamId: "t" },
    handler() {},
  };
  expect(() => routineEndpoint({ ...good, ...options })).toThrow(message);
});
