// In a rolling upgrade, instances of release 0.1.0 write to the same store.
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { memoryStore } from "../../../fixtures/contracts/once-only.js";
import { startRoutine } from "../../../fixtures/testing/agent.js";
import { DAY_MS } from "../../base/time.js";
import { digestOf } from "../../run/claims.js";

/** A tick for which release 0.1.0 has made these claims. */
async function claimed(...kinds) {
  const store = memoryStore();
  const { tilde, agent } = await startRoutine({ store });
  tilde.delivery.automatic = false;
  const { turn, sessionId, execution } = tilde.tick("a");
  const { routine_id: routineId, started_at: scheduledAt, id: invocationId } = execution;
  const ids = { routineId, slug: "a", invocationId, scheduledAt, sessionId };
  const transport = { kind: "tilde-routine", ...ids, trigger: "schedule", attempt: 1, interactive: false };
  const ofTurn = [routineId, sessionId, turn.chat_request.messages[0].id];
  const parts = { turn: ofTurn, started: ofTurn, tick: [routineId, scheduledAt], session: [sessionId] };
  const claims = kinds.map((kind) => [
    `${kind}-${digestOf("factory", ...parts[kind])}`,
    JSON.stringify({ token: "old", ...(kind === "session" && { transport }) }),
  ]);
  for (const claim of claims) await store.claim(...claim, 8 * DAY_MS);
  const giveUp = () => Promise.all(claims.map((claim) => store.release(...claim)));
  return { tilde, agent, turn, giveUp };
}

test.each([
  ["started is a duplicate", ["turn", "tick", "session", "started"], '"duplicate"', 0],
  ["was confirming when it was shut down runs", ["turn"], '"finish"', 1],
  ["took as far as its gate has failed", ["turn", "tick", "session"], "routine-failed (abandoned)", 0],
])("a redelivery of a tick that it %s", async (_name, kinds, answer, turns) => {
  const { tilde, agent, turn } = await claimed(...kinds);
  expect([(await tilde.delivery.send(turn)).body, agent.turns.length]).toEqual([
    expect.stringContaining(answer),
    turns,
  ]);
});

test("a tick that it gives up while a redelivery waits runs", async () => {
  const { tilde, agent, turn, giveUp } = await claimed("turn", "tick", "session");
  const [{ status }] = await Promise.all([tilde.delivery.send(turn), setTimeout(1000).then(giveUp)]);
  expect([status, agent.turns.length]).toEqual([200, 1]);
});

test.each([
  ["continuation", { execution: { kind: "resume" } }, "failed"],
  [
    "reminder",
    { messages: [{ id: "m", role: "user", parts: [], context: { type: "missing_send_retry" } }] },
    "completed",
  ],
])("a %s of its run that does no work proves no more than its coming does", async (_name, request, status) => {
  const { tilde, agent, turn } = await claimed("turn", "tick", "session", "started");
  agent.handler = () => Response.json({}, { status: 202 });
  await tilde.delivery.send({ ...turn, chat_request: { ...turn.chat_request, ...request } });
  expect(agent.finishes).toMatchObject([{ status, transport: { slug: "a", timezone: "UTC" } }]);
});
