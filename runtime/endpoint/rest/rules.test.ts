import { createHmac } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { memoryStore } from "../../../fixtures/contracts/once-only.js";
import { signedRequest } from "../../../fixtures/rest-simulator/delivery.js";
import { ACCOUNT } from "../../../fixtures/rest-simulator/state.js";
import { endings, gate, NEVER, startRoutine as start, streamOf } from "../../../fixtures/testing/agent.js";
import { DAY_MS, MINUTE_MS } from "../../base/time.js";
import { InteractionRequiredError, reportOutcome } from "../../entries/endpoint.js";
import { BEAT_MS } from "../../run/liveness.js";

const FINISH = { type: "finish" };
const completes = () => streamOf(FINISH);
const fails = () => streamOf({ type: "finish", finishReason: "length" });
const accepts = () => Response.json({}, { status: 202 });
const until = (condition) => vi.waitUntil(condition, { timeout: 15_000 });
const setEnabled = (tilde, enabled) => tilde.edit("a", (routine) => Object.assign(routine, { enabled }));

/** Moves the agent's clock, and leaves its timers alone. */
function setClock(time) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(time), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

describe("overlap", () => {
  test("of four delayed ticks that arrive together, and a manual run, one runs, and the next tick does too", async () => {
    const { opened, open } = gate();
    const { tilde, agent } = await start({
      cron: "* * * * *",
      now: Date.now() - 4 * MINUTE_MS,
      handler: () => streamOf(opened, FINISH),
    });
    const firings = [...[1, 2, 3, 4].map(() => tilde.tick("a")), tilde.runNow("a")];
    await until(() => agent.finishes.length === 4);
    open();
    await Promise.all(firings.map(({ ended }) => ended));
    await tilde.tick("a").ended;
    expect(endings(agent)).toEqual([...Array(4).fill("skipped (overlap)"), "completed", "completed"]);
  });

  test("a live run keeps its lease as the minutes pass, and a dead one's is gone in 90 seconds", async () => {
    vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"], now: new Date("2031-01-06T09:00:05Z") });
    onTestFinished(() => vi.useRealTimers());
    const { tilde, agent } = await start({ store: memoryStore(), handler: () => streamOf(NEVER) });
    tilde.runNow("a");
    await until(() => agent.turns.length);
    agent.handler = completes;
    await vi.advanceTimersByTimeAsync(3 * MINUTE_MS + 30_000);
    await tilde.runNow("a").ended;
    // As the death of its process does.
    vi.clearAllTimers();
    for (const time of ["09:04:59", "09:05:00"]) {
      vi.setSystemTime(`2031-01-06T${time}Z`);
      await tilde.runNow("a").ended;
    }
    expect(endings(agent)).toEqual(["skipped (overlap)", "skipped (overlap)", "completed"]);
  });
});

describe("a continuation", () => {
  const RESUME = { messages: [], execution: { kind: "resume" } };
  const REMIND = { messages: [{ id: "m", role: "user", parts: [], context: { type: "missing_send_retry" } }] };
  const needsPerson = () => Promise.reject(new InteractionRequiredError());
  const declines = () => reportOutcome("skipped") ?? completes();
  const send = async (tilde, sessionId, request) => {
    const { turn, ended } = tilde.delivery.enqueue("factory", sessionId, request);
    await ended;
    return turn.error_message?.split(":")[0] ?? turn.status;
  };

  test.each([
    ["that completes replaces a failure", fails, RESUME, completes, "completed", 2],
    ["that completes replaces a cancellation", () => streamOf({ type: "abort" }), RESUME, completes, "completed", 2],
    ["that fails replaces a success", completes, RESUME, fails, "routine-failed (length)", 2],
    ["that answers 202 leaves a failure", fails, RESUME, accepts, "routine-failed (length)", 2],
    ["that answers 202 leaves a success", completes, RESUME, accepts, "completed", 2],
    ["that is a reminder leaves a success", completes, REMIND, fails, "completed", 2],
    ["after a need for a person does not run", needsPerson, RESUME, completes, "routine-needs-interaction", 1],
    ["after a skip does not run", declines, REMIND, completes, "routine-skipped (declined)", 1],
  ])("%s, also for a redelivery", async (_name, first, request, second, shown, turns) => {
    const { tilde, agent } = await start({ handler: first });
    const { sessionId, turn, ended } = tilde.tick("a");
    await ended;
    agent.handler = second;
    expect([await send(tilde, sessionId, request), agent.turns.length]).toEqual([shown, turns]);
    expect((await tilde.delivery.send(turn)).body).toContain(shown === "completed" ? "duplicate" : shown);
  });

  test("does not run after a stop, even once the routine is on again, unless a person ran it while it was off", async () => {
    const { tilde, agent } = await start({ handler: fails });
    const scheduled = tilde.tick("a");
    await scheduled.ended;
    setEnabled(tilde, false);
    const manual = tilde.runNow("a");
    await manual.ended;
    agent.handler = completes;
    const shown = [await send(tilde, scheduled.sessionId, RESUME), await send(tilde, manual.sessionId, RESUME)];
    setEnabled(tilde, true);
    shown.push(await send(tilde, scheduled.sessionId, RESUME));
    expect(shown).toEqual(["routine-skipped (disabled)", "completed", "routine-skipped (disabled)"]);
  });

  test("of a person's chat in the run's session is chat, unless the turns cannot be read", async () => {
    const { tilde, agent } = await start({ handler: needsPerson, timeoutMs: 8000 });
    const { sessionId, ended } = tilde.tick("a");
    await ended;
    agent.handler = completes;
    await tilde.chat("Go ahead.", sessionId).ended;
    const shown = [await send(tilde, sessionId, RESUME)];
    tilde.intercept = ({ operation }) => (operation.includes("turn-queue") ? { status: 403 } : undefined);
    shown.push(await send(tilde, sessionId, RESUME));
    expect([shown, agent.turns.at(-1).transport]).toEqual([
      ["completed", "routine-needs-interaction"],
      { kind: "tilde-chat" },
    ]);
  });

  test("with the store down, waits if Tilde's turns say that it is a run's, and goes on if it is a chat's", async () => {
    const store = memoryStore();
    const { tilde, agent } = await start({ store, handler: needsPerson });
    const { sessionId, ended } = tilde.tick("a");
    await ended;
    agent.handler = completes;
    store.read = () => Promise.reject(new Error("down"));
    expect([await send(tilde, sessionId, RESUME), agent.turns.length]).toEqual(["agent endpoint returned HTTP 503", 1]);
    await tilde.chat("Go ahead.", sessionId).ended;
    expect([await send(tilde, sessionId, RESUME), agent.turns[2].transport.kind]).toEqual(["completed", "tilde-chat"]);
  });

  test.each([
    ["could not be confirmed", (tilde) => (tilde.intercept = () => ({ status: 500 })), "unavailable"],
    [
      "Tilde disowned",
      (tilde) => tilde.edit("a", (routine) => Object.assign(routine, { instruction: "x" })),
      "not-a-run",
    ],
  ])("of a firing that %s is no chat", async (_name, harm, reason) => {
    const switches = { sessionDelayMs: { execution: Number.POSITIVE_INFINITY, routine: Number.POSITIVE_INFINITY } };
    const { tilde, agent } = await start({ switches, timeoutMs: reason === "unavailable" ? 400 : 4000 });
    tilde.delivery.automatic = false;
    const { sessionId, turn } = tilde.tick("a");
    harm(tilde);
    await tilde.delivery.deliver(turn);
    tilde.delivery.automatic = true;
    expect([await send(tilde, sessionId, REMIND), agent.turns]).toEqual([`routine-failed (${reason})`, []]);
  });

  test("takes the overlap lease again", async () => {
    const { tilde, agent } = await start({ handler: fails });
    const first = tilde.tick("a");
    await first.ended;
    const other = tilde.tick("a");
    await other.ended;
    agent.handler = () => streamOf(NEVER);
    send(tilde, first.sessionId, RESUME);
    await until(() => agent.turns.length === 3);
    await tilde.runNow("a").ended;
    expect([endings(agent).at(-1), await send(tilde, other.sessionId, RESUME)]).toEqual([
      "skipped (overlap)",
      "routine-skipped (overlap)",
    ]);
  });
});

test("a redelivery of a live run is a duplicate", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const { tilde, agent } = await start({ handler: () => streamOf(NEVER) });
  const { turn } = tilde.tick("a");
  await until(() => agent.turns.length);
  let reply = null;
  tilde.delivery.send(turn).then((answer) => (reply = answer));
  await until(() => vi.advanceTimersByTime(BEAT_MS) && reply);
  expect([reply.status, agent.turns.length]).toEqual([202, 1]);
});

describe("the note", () => {
  /** Reads a request as `chatKitEndpoint` does. */
  async function verified(request) {
    const body = await request.text();
    const header = (name) => request.headers.get(name);
    const mac = createHmac("sha256", ACCOUNT.signingKey).update(`${header("x-tilde-timestamp")}.${body}`);
    expect(header("x-tilde-signature")).toBe(`hmac-sha256=${mac.digest("hex")}`);
    expect(Number(header("content-length"))).toBe(Buffer.byteLength(body));
    return JSON.parse(body);
  }

  test("says when it is in the routine's zone, and no spare or guard line reaches the agent", async () => {
    setClock("2027-07-05T12:00Z");
    const [bodies, onStart] = [[], vi.fn()];
    const { tilde, agent } = await start({
      routine: { timezone: "America/New_York" },
      hooks: { onStart, onFinish: onStart },
      handler: async (request) => bodies.push(await verified(request)) && completes(),
    });
    const firings = [];
    for (let count = 0; count < 4; count++) {
      firings.push(tilde.tick("a"));
      await firings.at(-1).ended;
    }
    const [first] = firings;
    await tilde.delivery.enqueue("factory", first.sessionId, {
      ...first.turn.chat_request,
      execution: { kind: "resume" },
    }).ended;
    const note = (day, last = "") =>
      `Prepare the digest.\n\nThis is an automatic run of the routine "a", for ${day} 09:00 America/New_York. ${last}` +
      "No one is there to answer, so do not ask questions or wait for a reply.";
    const prompts = [
      note("Monday 2027-07-05"),
      note("Tuesday 2027-07-06", "The last completed run was for Monday 2027-07-05 09:00 America/New_York. "),
      note("Monday 2027-07-05"),
    ];
    expect(agent.turns.map(({ prompt }) => prompt)).toEqual(prompts);
    expect(bodies.map(({ messages }) => messages[0].parts)).toEqual(prompts.map((text) => [{ type: "text", text }]));
    expect(bodies[0]).toMatchObject({ session: { session_id: first.sessionId } });
    expect(agent.turns[1].transport).toMatchObject({
      timezone: "America/New_York",
      scheduledAt: "2027-07-06T13:00:00.000Z",
      lastCompletedAt: "2027-07-05T13:00:00.000Z",
    });
    expect([firings.map(({ turn }) => turn.error_message?.split(":")[0]), onStart.mock.calls.length]).toEqual([
      [undefined, "routine-skipped (not-due)", undefined, "routine-skipped (not-due)"],
      6,
    ]);
  });

  test("names the latest run that completed, for 400 days", async () => {
    const store = memoryStore();
    const { tilde, agent } = await start({ store });
    const times = [];
    for (const [handler, days] of [
      [completes, 1],
      [completes, 1],
      [completes, 1],
      [fails, 398],
      [fails, 2],
      [fails, 0],
    ]) {
      agent.handler = handler;
      const { execution, ended } = tilde.tick("a");
      times.push(execution.started_at);
      await ended;
      store.pass(days * DAY_MS);
    }
    expect(agent.turns.map(({ transport }) => transport.lastCompletedAt)).toEqual([
      undefined,
      times[0],
      times[1],
      times[2],
      times[2],
      undefined,
    ]);
  });
});

test("a right signature with a stale time is logged as a clock fault, and a wrong one is not", async () => {
  const { agent } = await start();
  const timestamp = Math.floor(Date.now() / 1000) - 600;
  const answers = [];
  for (const key of [ACCOUNT.signingKey, "other"])
    answers.push(await (await fetch(signedRequest(agent.url, "{}", { key, timestamp }))).json());
  expect(answers).toEqual([{ error: "clock-fault" }, { error: "invalid-signature" }]);
  expect(agent.logs).toMatchObject([{ event: "routine.clock-fault", aheadSeconds: expect.closeTo(600, -2) }]);
});

test("on Vercel, onFinish and the freeing of the lease outlive a hang-up", async () => {
  const [kept, finished, context] = [[], [], Symbol.for("@vercel/request-context")];
  globalThis[context] = { get: () => ({ waitUntil: (work) => kept.push(work) }) };
  onTestFinished(() => delete globalThis[context]);
  const onFinish = ({ status }) => setTimeout(100).then(() => finished.push(status));
  const { tilde, agent } = await start({ hooks: { onFinish }, handler: () => streamOf({ type: "start" }, NEVER) });
  const { sessionId } = tilde.tick("a");
  await until(() => agent.turns.length);
  tilde.delivery.cancel(sessionId);
  await Promise.all(kept);
  expect(finished).toEqual(["cancelled"]);
  agent.handler = completes;
  await tilde.tick("a").ended;
  expect(finished).toEqual(["cancelled", "completed"]);
});
