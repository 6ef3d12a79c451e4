// What status makes of records that only the REST API has: turns, continuations, events and HTTP errors.
import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { userMessage } from "../../fixtures/rest-simulator/firing.js";
import { gate, NEVER, startAgent, streamOf } from "../../fixtures/testing/agent.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/time.js";
import { routineRuns, routineStatus, runRoutine } from "../entries/deploy.js";
import { endingText } from "../model/ending.js";

const finish = () => streamOf({ type: "start" }, { type: "finish" });
const RESUME = { messages: [], execution: { kind: "resume" } };
const REMINDER = { messages: [{ ...userMessage("Send it."), context: { type: "missing_send_retry" } }] };
const NO_ROUTE = { status: 404, body: { name: "NotFound", message: "No route" } };

async function start(sketches = [{}], switches = {}) {
  const tilde = await startTilde({ switches, now: Date.parse("2031-01-06T00:00Z") });
  const manifest = manifestOf(sketches.map((sketch) => ({ slug: "a", cron: "0 9 * * *", ...sketch })));
  await deployTo(tilde, manifest);
  tilde.agent.endpoint_url = "https://agent.example/";
  tilde.delivery.automatic = false;
  const status = () => routineStatus(manifest, reach(tilde));
  return {
    tilde,
    manifest,
    status,
    row: async () => (await status()).routines[0],
    runs: async () => (await routineRuns(manifest, "a", reach(tilde))).runs,
  };
}

/** Records that a turn ended so: "completed", or as in "skipped late". */
function end({ turn }, words) {
  const [status, reason] = words.split(" ");
  const failure = { status: "failed", error_message: endingText({ status, reason }) };
  Object.assign(turn, { completed_at: turn.created_at }, status === "completed" ? { status } : failure);
}

test.each([
  [Array(7).fill("cancelled"), "failing", 7],
  [Array(7).fill("skipped late"), "failing", 7],
  [["needs-interaction"], "failing", 1],
  [["failed length", "skipped declined"], "healthy", 0],
  [["completed", "skipped overlap"], "attention", 0],
  [["completed", "skipped overlap", "skipped duplicate-tick"], "attention", 0],
  [["completed", "manual:skipped overlap"], "healthy", 0],
  [["skipped overlap", "manual:completed"], "attention", 0],
  [["timed-out", "manual:completed"], "healthy", 0],
  [["timed-out", "skipped overlap", "failed empty", "skipped duplicate-tick", "manual:skipped overlap"], "failing", 2],
  [["failed threw", "skipped disabled"], "failing", 1],
  [Array(70).fill("failed threw"), "failing", 50],
])("history %# is judged by the table", async (endings, health, failures) => {
  const { tilde, status } = await start();
  for (const words of endings) {
    tilde.state.now += 1000;
    end(words.startsWith("manual:") ? tilde.runNow("a") : tilde.tick("a"), words.replace("manual:", ""));
  }
  expect(await status()).toMatchObject({ ok: health === "healthy", routines: [{ health, failures }] });
});

test("a due tick that the agent dropped as not due is missed", async () => {
  const { tilde, row, runs } = await start([{ timezone: "America/New_York" }]);
  for (const _ of ["spare", "tick"]) end(tilde.tick("a"), "skipped not-due");
  const scheduledAt = "2031-01-06T14:00:00.000Z";
  expect(await runs()).toMatchObject([{ status: "missed", reason: "not-due", scheduledAt }]);
  expect(await row()).toMatchObject({ health: "failing", missedAt: scheduledAt, lastRun: null });
});

test("runs with no turn record need attention for a day, also behind one that completed", async () => {
  const { tilde, row } = await start([{}], { executionCompletes: "at-hand-off" });
  for (let day = 0; day < 7; day++) tilde.state.turns.delete(tilde.tick("a").sessionId);
  tilde.state.now += HOUR_MS;
  const unknown = { health: "attention", problems: [{ kind: "unknown", todo: expect.stringContaining("no record") }] };
  expect(await row()).toMatchObject(unknown);
  end(tilde.runNow("a"), "completed");
  expect(await row()).toMatchObject(unknown);
  end(tilde.tick("a"), "completed");
  tilde.state.now += MINUTE_MS;
  expect((await row()).health).toBe("healthy");
});

test("a weekly run that is unknown needs attention for a day, and hides no miss of the next tick", async () => {
  const { tilde, row } = await start([{ cron: "0 9 * * 1" }], { executionCompletes: "at-hand-off" });
  tilde.state.turns.delete(tilde.tick("a").sessionId);
  const seen = [];
  for (const wait of [HOUR_MS, DAY_MS, 6 * DAY_MS]) {
    tilde.state.now += wait;
    seen.push((await row()).health);
  }
  expect(seen).toEqual(["attention", "healthy", "failing"]);
});

test("with a stamp of release 0.1.0, a firing that touches the routine does not hide how its tick went", async () => {
  const { tilde, row } = await start();
  delete tilde.routine("a").metadata.openbot_routine.since;
  end(tilde.tick("a"), "skipped overlap");
  tilde.routine("a").updated_at = new Date(tilde.state.now + 1000).toISOString();
  tilde.state.now += HOUR_MS;
  expect((await row()).problems).toMatchObject([{ kind: "overlap" }]);
  tilde.state.now += DAY_MS;
  expect((await row()).problems).toMatchObject([{ kind: "missed" }]);
});

test.each([
  [["HTTP 502"], "healthy"],
  [["HTTP 500"], "failing"],
  [[endingText({ status: "skipped", reason: "not-due" }), "HTTP 500"], "healthy"],
  [[endingText({ status: "failed", reason: "unavailable" })], "healthy"],
])("spares that end in %j leave a routine %s", async (errors, health) => {
  const { tilde, row } = await start([{ timezone: "America/New_York" }]);
  for (const error_message of errors) {
    Object.assign(tilde.tick("a").turn, { status: "failed", error_message });
    end(tilde.tick("a"), "completed");
  }
  expect((await row()).health).toBe(health);
});

test("an agent whose Node lacks the zone runs neither spare nor tick, and the routine fails", async () => {
  const { tilde, row } = await start([{ timezone: "America/New_York" }]);
  const { cadence } = tilde.routine("a").metadata.openbot_routine;
  tilde.delivery.automatic = true;
  const agent = await startAgent(tilde);
  cadence.timezone = "America/Atlantis";
  for (const _ of ["spare", "tick"]) await tilde.tick("a").ended;
  cadence.timezone = "America/New_York";
  expect(agent.turns).toEqual([]);
  expect((await row()).problems).toMatchObject([{ kind: "failed", todo: expect.stringContaining("time zone") }]);
});

test("a routine that fired, and of which Tilde lists no run, needs attention", async () => {
  const { tilde, row } = await start();
  tilde.tick("a");
  tilde.state.executions.clear();
  tilde.state.now += HOUR_MS;
  expect(await row()).toMatchObject({ health: "attention", lastRun: { status: "unknown" } });
});

test("a turn queue that answers 404 is named, however old the run, and hides no missed tick", async () => {
  const { tilde, row, runs } = await start([{ cron: "0 9 * * 1" }]);
  end(tilde.tick("a"), "completed");
  tilde.intercept = ({ operation }) => (operation.endsWith("turn-queue") ? NO_ROUTE : undefined);
  tilde.state.now += 3 * DAY_MS;
  const cause = expect.stringContaining("turn queue answers 404");
  expect(await row()).toMatchObject({ health: "attention", problems: [{ kind: "unreadable", todo: cause }] });
  expect(await runs()).toMatchObject([{ status: "unknown", reason: "unreadable", error: cause }]);
  tilde.state.now += 7 * DAY_MS;
  expect((await row()).problems.map(({ kind }) => kind)).toEqual(["missed", "unreadable"]);
});

test("one routine's unreadable history hides no other", async () => {
  const { tilde, status } = await start([{}, { slug: "b" }, { slug: "c" }]);
  for (const slug of "abc") end(tilde.tickAlone(slug), slug === "b" ? "timed-out" : "completed");
  tilde.intercept = ({ routineId }) => (routineId === tilde.routine("a").id ? { status: 500 } : undefined);
  expect((await status()).routines.map(({ health }) => health)).toEqual(["attention", "failing", "healthy"]);
});

test("a wrong clock is not blamed on the signing key", async () => {
  const { tilde, runs } = await start();
  const error_message = 'agent endpoint returned HTTP 401: {"error":"clock-fault"}';
  Object.assign(tilde.tick("a").turn, { status: "failed", error_message });
  expect(await runs()).toMatchObject([{ reason: "clock-fault", error: expect.stringContaining("clock") }]);
});

test("events that share a session each have their own ending, and stand for no tick", async () => {
  const { tilde, row, runs } = await start();
  const event = { id: randomUUID(), kind: "event", signal_provider_instance_id: "inbox", signal_type: "mail" };
  tilde.edit("a", ({ triggers }) => triggers.push({ ...event, enabled: true }));
  tilde.state.now += 10 * HOUR_MS;
  const first = tilde.signal("a");
  end(first, "failed threw");
  tilde.state.now += MINUTE_MS;
  end(tilde.signal("a", first.sessionId), "completed");
  const seen = (await runs()).map(({ trigger, status }) => `${trigger} ${status}`);
  expect(seen).toEqual(["event completed", "event failed", "schedule missed"]);
  expect((await row()).problems).toMatchObject([{ kind: "missed" }, { kind: "drifted" }]);
});

test.each([
  ["timed-out", "continuation", "completed", "completed"],
  ["cancelled", "continuation", "failed length", "failed"],
  ["timed-out", "continuation", "skipped overlap", "timed-out"],
  ["timed-out", "continuation", undefined, "running"],
  ["needs-interaction", "continuation", "completed", "needs-interaction"],
  ["completed", "reminder", "failed empty", "completed"],
  ["completed", "reminder", undefined, "completed"],
  ["failed empty", "reminder", "completed", "completed"],
  ["completed", "continuation", "failed not-a-run", "completed"],
])("a run that ended %s, then a %s that ended %s, is %s", async (first, kind, second, expected) => {
  const { tilde, runs } = await start();
  const firing = tilde.tick("a");
  end(firing, first);
  firing.execution.error = firing.turn.error_message;
  const later = tilde.delivery.enqueue("factory", firing.sessionId, kind === "reminder" ? REMINDER : RESUME);
  if (second) end(later, second);
  expect((await runs())[0].status).toBe(expected);
});

test("a turn that times out, and whose continuation completes, is completed for --follow, runs and status", async () => {
  const { tilde, manifest, row } = await start();
  tilde.delivery.automatic = true;
  const agent = await startAgent(tilde, { timeoutMs: 700, handler: () => NEVER });
  const started = gate();
  const following = runRoutine(manifest, "a", { ...reach(tilde), follow: true, onStarted: started.open });
  const { sessionId } = await started.opened;
  await [...tilde.runs.values()][0].ended;
  tilde.calls = [];
  await vi.waitUntil(() => tilde.calls.some(({ operation }) => operation.endsWith("turn-queue")), 5000);
  agent.handler = finish;
  await tilde.delivery.enqueue("factory", sessionId, RESUME).ended;
  expect(await following).toEqual({ ...(await started.opened), status: "completed", turnId: expect.any(String) });
  expect(await row()).toMatchObject({ health: "healthy", lastRun: { status: "completed", sessionId } });
});

test("status makes two calls for a healthy daily routine, however long its history, and one more for a spare", async () => {
  const { tilde, status } = await start([{}, { slug: "b", timezone: "America/New_York" }]);
  for (const firing of tilde.advanceTo(tilde.state.now + 40 * DAY_MS))
    end(firing, firing.execution.started_at.includes("T13") ? "skipped not-due" : "completed");
  tilde.calls = [];
  expect([(await status()).ok, tilde.calls.length]).toEqual([true, 2 + 2 + 3]);
});
