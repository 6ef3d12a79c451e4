import * as ai6 from "ai";
import { MockLanguageModelV3 as Model6 } from "ai/test";
import * as ai7 from "ai7";
import { MockLanguageModelV3 as Model7 } from "ai7/test";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { memoryStore } from "../../../fixtures/contracts/once-only.js";
import { endings, fastTimers, NEVER, startRoutine, streamOf } from "../../../fixtures/testing/agent.js";
import { reportOutcome, routineRunner } from "../../entries/endpoint.js";
import { endingText, parseEnding } from "../../model/ending.js";
import { REHEARSE } from "../../run/rehearsal.js";
import { STREAM_HEADERS } from "./events.js";

/** How one tick ends, which the hook, the log and Tilde's record must agree on. */
async function endingOf(handler, hangs = false) {
  const { tilde, agent } = await startRoutine({ handler, timeoutMs: 30_000 });
  if (hangs) fastTimers()(30_000, () => agent.turns.length);
  const { turn, ended } = tilde.tick("a");
  await ended;
  const [{ status, reason }] = agent.finishes;
  expect([agent.logs.at(-1).status, agent.logs.at(-1).reason]).toEqual([status, reason]);
  if (status === "completed") expect(turn.status).toBe("completed");
  else if (reason === "error") expect(turn.status).toBe("failed");
  else expect(turn.error_message).toContain(endingText({ status, reason }));
  return endings(agent).join();
}

/** The same on the Connect API, where the handler returns the model's result. */
async function endingOfResult(handler) {
  const run = routineRunner({ store: memoryStore(), handler });
  const cadence = { cron: "0 9 * * *", timezone: "UTC" };
  const { status, reason } = await run[REHEARSE]({ slug: "a", prompt: "Go.", cadence, time: new Date() });
  return reason ? `${status} (${reason})` : status;
}

const finish = (unified) => ({
  type: "finish",
  finishReason: { unified },
  usage: { inputTokens: { total: 3 }, outputTokens: { total: 4 } },
});
const TEXT = [
  { type: "text-start", id: "1" },
  { type: "text-delta", id: "1", delta: "Done." },
  { type: "text-end", id: "1" },
];
const SAYS = [...TEXT, finish("stop")];
const calls = (toolCallId) => [{ type: "tool-call", toolCallId, toolName: "act", input: "{}" }, finish("tool-calls")];
const works = async () => "ok";
const throws = () => Promise.reject(new Error("tool output"));
const reports = (outcome) => async () => reportOutcome(outcome);

describe.each([
  [6, ai6, Model6],
  [7, ai7, Model7],
])("with AI SDK %i", (version, ai, Model) => {
  /** An agent whose model takes these steps. */
  const agentOf =
    (steps, act, settings) =>
    (_request, { prompt, signal }) => {
      const left = [...steps];
      return ai.streamText({
        model: new Model({ doStream: async () => ({ stream: ai.simulateReadableStream({ chunks: left.shift() }) }) }),
        prompt,
        tools: { act: ai.tool({ inputSchema: z.object({}), execute: act }) },
        stopWhen: ai.stepCountIs(3),
        abortSignal: signal,
        onError() {},
        ...settings,
      });
    };
  const streaming =
    (agent) =>
    (...args) =>
      agent(...args).toUIMessageStreamResponse();
  const endsOnTool = { stopWhen: ai.hasToolCall("act") };

  test.each([
    ["answers", "completed", [SAYS]],
    ["uses a tool, and says nothing", "completed", [calls("1"), [finish("stop")]], works],
    ["hits its token limit", "failed (length)", [[...TEXT, finish("length")]]],
    ["hits a step limit", "failed (tool-calls)", ["1", "2", "3"].map(calls), works],
    ["hits the default step limit", "failed (tool-calls)", [calls("1")], works, { stopWhen: undefined }],
    ["has a provider whose stream just ends", "failed (other)", [TEXT.slice(0, 2)]],
    ["calls a tool that has no execute", "failed (tool-calls)", [calls("1")]],
    ["apologises for a tool that always throws", "failed (tools-failed)", [calls("1"), calls("2"), SAYS], throws],
    [
      "tries a tool again, with success",
      "completed",
      [calls("1"), calls("2"), SAYS],
      (_input, { toolCallId }) => (toolCallId === "1" ? throws() : works()),
    ],
    ["ends on a tool that reports", "completed", [calls("1")], reports("completed"), endsOnTool],
    ["is told by a tool that it is blocked", "failed (reported)", [calls("1"), SAYS], reports("failed")],
    ["is told by a tool of a holiday", "skipped (declined)", [calls("1"), SAYS], reports("skipped")],
    ["reports, and then errs", "failed (error)", [calls("1"), [{ type: "error", error: "x" }]], reports("completed")],
  ])("a model that %s is %s", async (_name, ending, steps, act, settings) => {
    const agent = agentOf(steps, act, settings);
    expect([await endingOf(streaming(agent)), await endingOfResult(agent)]).toEqual([ending, ending]);
  });

  test("a text stream whose model threw has failed", async () => {
    const agent = agentOf([[{ type: "error", error: new Error("x") }]]);
    expect(await endingOf((...args) => agent(...args).toTextStreamResponse())).toBe("failed (not-a-stream)");
  });

  test("a time-out of the handler's own is a cancellation", async () => {
    const own = new AbortController();
    const agent = agentOf([calls("1"), SAYS], async () => own.abort(), { abortSignal: own.signal });
    expect(await endingOf(streaming(agent))).toBe("cancelled");
  });

  test("a result that waits for an approval needs a person, from generateText too", async () => {
    const tools = { act: ai.tool({ inputSchema: z.object({}), execute: works, needsApproval: true }) };
    const [call, { finishReason, usage }] = calls("1");
    const model = new Model({ doGenerate: async () => ({ content: [call], finishReason, usage, warnings: [] }) });
    for (const agent of [
      agentOf([calls("1")], works, { tools }),
      () => ai.generateText({ model, tools, prompt: "Go." }),
    ])
      expect(await endingOfResult(agent)).toBe("needs-interaction");
  });

  if (version === 7)
    test.each([
      ["approved", "completed", 1],
      ["user-approval", "needs-interaction", 0],
      ["denied", "failed (tools-failed)", 0],
    ])("a tool whose approval is %s leaves the run %s", async (approval, ending, count) => {
      const act = vi.fn(works);
      const agent = agentOf([calls("1"), SAYS], act, { toolApproval: { act: approval } });
      expect([await endingOf(streaming(agent)), act.mock.calls.length]).toEqual([ending, count]);
      expect(await endingOfResult(agent)).toBe(ending);
    });

  test("a rehearsal gives the ending, the text and the usage, and touches nothing else", async () => {
    const store = { claim: vi.fn(), read: vi.fn(), release: vi.fn() };
    const messageMetadata = ({ part }) => part.totalUsage && { usage: part.totalUsage };
    const handler = (...args) => agentOf([SAYS])(...args).toUIMessageStreamResponse({ messageMetadata });
    const { tilde, agent } = await startRoutine({ store, handler });
    tilde.calls = [];
    const cadence = { cron: "0 9 * * *", timezone: "Asia/Kolkata" };
    expect(
      await agent.endpoint[REHEARSE]({ slug: "b", prompt: "Go.", cadence, time: new Date("2027-03-01T03:30Z") }),
    ).toMatchObject({ status: "completed", text: "Done.", usage: { totalTokens: 7 } });
    expect(agent.turns[0].prompt).toMatch(/^Go\.\n\n.*"b", for Monday 2027-03-01 09:00 Asia\/Kolkata\./);
    expect([tilde.calls, agent.logs, agent.finishes, store.claim.mock.calls]).toEqual([[], [], [], []]);
  });
});

const [START, STOP] = [{ type: "start" }, { type: "finish", finishReason: "stop" }];
const finishes = (finishReason) => ({ type: "finish", finishReason });
const withoutDone = (...chunks) =>
  new Response(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(""), { headers: STREAM_HEADERS });
const after = (outcome, answer) => () => reportOutcome(outcome) ?? answer();

test.each([
  ["JSON", "failed (not-a-stream)", () => Response.json({ error: "x" })],
  ["202", "failed (not-a-stream)", () => Response.json({}, { status: 202 })],
  ["204", "failed (not-a-stream)", () => new Response(null, { status: 204 })],
  ["an empty stream", "failed (empty)", () => withoutDone()],
  ["only [DONE]", "failed (empty)", () => streamOf(START)],
  ["another protocol's events", "failed (empty)", () => streamOf({ choices: [] })],
  ["text and [DONE]", "completed", () => streamOf(START, ...TEXT)],
  ["text and no [DONE]", "failed (cut-off)", () => withoutDone(START, ...TEXT)],
  ["text that is left open", "failed (cut-off)", () => streamOf(START, ...TEXT.slice(0, 2))],
  ["a step that is left open", "failed (cut-off)", () => streamOf({ type: "start-step" }, ...TEXT)],
  ["a finish and no [DONE]", "completed", () => withoutDone(STOP)],
  ["a second message that is cut off", "failed (cut-off)", () => withoutDone(START, STOP, START)],
  ["an interruption", "failed (interrupted)", () => streamOf(...TEXT, finishes("interrupted"))],
  ["a reason that we do not know", "failed (other)", () => streamOf(finishes("tool output"))],
  ["a limit, and then a stop", "completed", () => streamOf(START, finishes("length"), START, STOP)],
  ["a stop, and then a limit", "failed (length)", () => streamOf(START, STOP, START, finishes("length"))],
  [
    "a tool's first words only",
    "failed (tools-failed)",
    () => streamOf({ type: "tool-output-available", toolCallId: "1", preliminary: true }, STOP),
  ],
  ["a report and 204", "completed", after("completed", () => new Response(null, { status: 204 }))],
  ["a report and a throw", "failed (threw)", after("completed", throws)],
  ["a report and 500", "failed (http-error)", after("completed", () => new Response("", { status: 500 }))],
  ["a report and an abort", "cancelled", after("completed", () => streamOf({ type: "abort" }))],
  ["a report and a hang", "timed-out", after("completed", () => streamOf(START, NEVER))],
  ["a report of something else", "failed (threw)", after("done", () => streamOf(STOP))],
])("a handler that answers with %s is %s", async (_name, ending, handler) => {
  expect(await endingOf(handler, ending === "timed-out")).toBe(ending);
});

test("Tilde never sees a finish that it could take for the success of a failed run, and usage is logged", async () => {
  const usage = { totalTokens: 7 };
  const { tilde, agent } = await startRoutine({
    handler: () => streamOf(START, { ...finishes("length"), messageMetadata: { usage } }),
  });
  const { turn, ended, execution } = tilde.tick("a");
  await ended;
  const types = tilde.delivery.replies.get(turn.id).body.match(/(?<="type":")[a-z-]+/g);
  expect(types).toEqual(["start", "message-metadata", "error"]);
  expect(parseEnding(turn.error_message).scheduledAt).toBe(execution.started_at);
  expect(agent.logs.at(-1)).toMatchObject({ event: "routine.finished", usage });
});

test("chat needs no proof, and a report does nothing there", async () => {
  const answer = () => streamOf(START, finishes("length"));
  const { tilde, agent } = await startRoutine({ handler: after("failed", answer) });
  const { turn, ended } = tilde.chat("Hello");
  await ended;
  expect([endings(agent), tilde.delivery.replies.get(turn.id).body]).toEqual([["completed"], await answer().text()]);
});
