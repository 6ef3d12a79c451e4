import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { signedRequest } from "../../../fixtures/rest-simulator/delivery.js";
import { userMessage } from "../../../fixtures/rest-simulator/firing.js";
import { PROFILES } from "../../../fixtures/rest-simulator/switches.js";
import { startRoutine as start, statuses } from "../../../fixtures/testing/agent.js";
import { tempFolder } from "../../../fixtures/testing/project.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../base/time.js";
import { fileRunStore, routineEndpoint } from "../../entries/endpoint.js";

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
        transport: { kind: "tilde-routine", ...ids, timezone: "UTC", interactive: false },
        prompt: expect.stringMatching(/^Prepare the digest\.\n\n[^\n]+$/),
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

  test("a continuation gets its run's transport", async () => {
    const { tilde, agent } = await start({ switches });
    const { sessionId, turn, ended } = tilde.tick("a");
    await ended;
    const retry = { messages: [{ ...turn.chat_request.messages[0], context: { type: "missing_send_retry" } }] };
    for (const request of [retry, retry, { messages: [], execution: { kind: "resume" } }])
      await tilde.delivery.enqueue("factory", sessionId, request).ended;
    const stray = tilde.delivery.enqueue("factory", randomUUID(), retry);
    await stray.ended;
    expect(stray.turn.error_message).toMatch(/^routine-failed \(not-a-run\): /);
    await tilde.delivery.enqueue("factory", randomUUID(), { messages: [], execution: { kind: "resume" } }).ended;
    expect(agent.turns.map(({ transport }) => transport)).toEqual([
      ...Array(4).fill(agent.turns[0].transport),
      { kind: "tilde-chat" },
    ]);
    expect(agent.finishes.filter(({ continuation }) => !continuation)).toHaveLength(1);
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

describe("a store that fails", () => {
  test.each(["turn", "tick", "session", "live", "started"])(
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
      expect(agent.logs.find(({ event }) => event === "routine.unavailable")).toMatchObject({
        cause: "The run store failed (Error).",
        claimsFreed: true,
      });
    },
  );

  test.each([undefined, { status: 500 }])("does not stop a chat's continuation (Tilde: %j)", async (fault) => {
    const { tilde, agent } = await start({
      store: { claim() {}, release() {}, read: () => Promise.reject(new Error("down")) },
      timeoutMs: 8000,
    });
    tilde.intercept = () => fault;
    await tilde.delivery.enqueue("factory", randomUUID(), { messages: [], execution: { kind: "resume" } }).ended;
    expect(agent.turns).toMatchObject([{ transport: { kind: "tilde-chat" } }]);
  });
});

test("a request that ends while its start is being recorded starts no handler, and its redelivery runs", async () => {
  const [real, hangUp] = [fileRunStore(tempFolder()), new AbortController()];
  const claim = async (key, ...rest) => {
    if (key.startsWith("started") && !hangUp.signal.aborted) await setTimeout(300, hangUp.abort());
    return real.claim(key, ...rest);
  };
  const { tilde, agent } = await start({ store: { ...real, claim } });
  tilde.delivery.automatic = false;
  const { turn } = tilde.tick("a");
  await tilde.delivery.send(turn, { signal: hangUp.signal });
  expect([(await tilde.delivery.send(turn)).status, agent.turns.length]).toEqual([200, 1]);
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
