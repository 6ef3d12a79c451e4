import { setTimeout } from "node:timers/promises";
import { simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { signedRequest } from "../../../fixtures/rest-simulator/delivery.js";
import { fastTimers, gate, NEVER, startRoutine, statuses, streamOf } from "../../../fixtures/testing/agent.js";
import { currentTransport, InteractionRequiredError } from "../../entries/endpoint.js";
import { splitMarker, withMarker } from "../../model/marker.js";
import { EventRelay, STREAM_HEADERS } from "./events.js";

const [START, FINISH] = [{ type: "start" }, { type: "finish" }];
const raise = (error) => () => Promise.reject(error);

const start = (options) => startRoutine({ cron: "* * * * *", ...options });

/** A handler that holds each turn open until it is let go. */
function gated() {
  const { opened, open } = gate();
  return { open, handler: () => streamOf(START, opened, FINISH) };
}

/** A real AI SDK agent whose model calls one tool at every step. */
function withTool(definition) {
  const finish = {
    type: "finish",
    finishReason: { unified: "tool-calls" },
    usage: { inputTokens: {}, outputTokens: {} },
  };
  const chunks = [{ type: "tool-call", toolCallId: "1", toolName: "act", input: "{}" }, finish];
  const model = new MockLanguageModelV3({ doStream: async () => ({ stream: simulateReadableStream({ chunks }) }) });
  const tools = { act: tool({ inputSchema: z.object({}), ...definition }) };
  const handler = (request, { prompt }) =>
    streamText({
      model,
      prompt,
      tools,
      stopWhen: stepCountIs(2),
      abortSignal: request.signal,
      onError() {},
    }).toUIMessageStreamResponse();
  return { model, handler };
}

test.each([
  ["throws", raise(new Error("tool output")), "failed", "routine-failed (threw): "],
  ["answers 500", () => new Response("tool output", { status: 500 }), "failed", "routine-failed (http-error): "],
  ["returns nothing", () => undefined, "failed", "routine-failed (threw): "],
  ["breaks in mid-stream", () => streamOf(START, new Error("tool output")), "failed", "routine-failed (threw): "],
  [
    "streams an error",
    () => streamOf(START, { type: "error", errorText: "Overloaded" }, FINISH),
    "failed",
    "Overloaded",
  ],
  [
    "finishes for an error",
    () => streamOf({ type: "finish", finishReason: "error" }),
    "failed",
    "routine-failed (error): ",
  ],
  [
    "is filtered",
    () => streamOf({ type: "finish", finishReason: "content-filter" }),
    "failed",
    "routine-failed (content-filter): ",
  ],
  [
    "is cut short",
    () => new Response('data: {"type":"start"}\n\ndata: {"ty', { headers: STREAM_HEADERS }),
    "failed",
    "routine-failed (cut-off): ",
  ],
  ["stalls after a finish", () => streamOf(START, FINISH, NEVER), "timed-out", "routine-timed-out: "],
  ["stalls in a second message", () => streamOf(START, FINISH, START, NEVER), "timed-out", "routine-timed-out: "],
  ["aborts itself", () => streamOf(START, { type: "abort" }), "cancelled", "routine-cancelled: "],
  ["never answers", () => NEVER, "timed-out", "routine-timed-out: "],
  ["stalls in mid-stream", () => streamOf(START, NEVER), "timed-out", "routine-timed-out: "],
  [
    "needs a person",
    () => Promise.reject(new InteractionRequiredError()),
    "needs-interaction",
    "routine-needs-interaction: ",
  ],
])(
  "a run whose handler %s ends once, Tilde records why, and it is never retried",
  async (_name, handler, status, errorText) => {
    const { tilde, agent } = await start({ handler, timeoutMs: 30_000 });
    if (status === "timed-out") fastTimers()(30_000, () => agent.turns.length);
    const { turn, ended } = tilde.tick("a");
    await ended;
    expect([turn.status, turn.error_message.slice(0, errorText.length)]).toEqual(["failed", errorText]);
    expect(tilde.delivery.replies.get(turn.id).body).toMatch(/\ndata: \[DONE\]\n\n$/);
    expect((await tilde.delivery.send(turn)).body).toContain(`"errorText":"routine-${status}`);
    expect([statuses(agent), agent.turns.map(({ signal }) => signal.aborted)]).toEqual([[status], [true]]);
    expect(JSON.stringify([agent.logs, turn.error_message])).not.toContain("tool output");
  },
);

test("the response streams through unbuffered and unchanged, and onFinish ends before it closes", async () => {
  const order = [];
  const usage = { type: "finish", messageMetadata: { usage: { totalTokens: 7, note: "text" } } };
  const { open, handler } = gated();
  const onFinish = (event) => setTimeout(100).then(() => order.push(event.usage));
  const { tilde, agent } = await start({ handler, hooks: { onFinish } });
  tilde.delivery.automatic = false;
  const send = () => fetch(signedRequest(agent.url, JSON.stringify(tilde.tick("a").turn.chat_request)));
  const reader = (await send()).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe('data: {"type":"start"}\n\n');
  open();
  while (!(await reader.read()).done);
  agent.handler = () => streamOf(START, usage);
  order.push(await (await send()).text());
  expect(order).toEqual([undefined, { totalTokens: 7 }, await streamOf(START, usage).text()]);
});

test("cancellation reaches the handler through request.signal", async () => {
  const aborted = vi.fn();
  const handler = (request) => {
    request.signal.addEventListener("abort", aborted);
    return streamOf(START, NEVER);
  };
  const { tilde, agent } = await start({ handler });
  const { sessionId } = tilde.tick("a");
  await vi.waitUntil(() => agent.turns.length, { timeout: 10_000 });
  tilde.delivery.cancel(sessionId);
  await vi.waitFor(() => expect([statuses(agent), aborted.mock.calls.length]).toEqual([["cancelled"], 1]), {
    timeout: 10_000,
  });
});

test("hooks and a logger that throw, hang or meddle change nothing", async () => {
  const meddle = ({ transport }) => Object.assign(transport, { slug: "other" });
  const pass = fastTimers();
  const hang = () => pass(2000, () => true).then(() => NEVER);
  for (const hooks of [{ onStart: meddle, onFinish: raise(new Error("x")) }, { onStart: hang }]) {
    const { tilde, agent } = await start({ hooks, logger: { info: raise(new Error("x")), error: meddle } });
    const { turn, ended } = tilde.tick("a");
    await ended;
    expect([turn.status, agent.turns.map(({ transport }) => transport.slug)]).toEqual(["completed", ["a"]]);
  }
});

describe("with the AI SDK", () => {
  test("a tool's request for approval is dropped in a run, and passed on in chat", async () => {
    const execute = vi.fn();
    const { tilde, agent } = await start(withTool({ needsApproval: true, execute }));
    const bodyOf = ({ turn, ended }) => ended.then(() => tilde.delivery.replies.get(turn.id).body);
    const [run, chat] = [await bodyOf(tilde.tick("a")), await bodyOf(tilde.chat("Hello"))];
    expect([
      run.includes("tool-approval-request"),
      run.includes("routine-needs-interaction"),
      chat.includes("tool-approval-request"),
    ]).toEqual([false, true, true]);
    expect([statuses(agent), execute.mock.calls]).toEqual([["needs-interaction", "completed"], []]);
  });

  test("a tool reads the transport, and its InteractionRequiredError ends the run though the SDK catches it", async () => {
    const seen = [];
    const execute = async () => {
      seen.push(currentTransport().kind);
      throw new InteractionRequiredError();
    };
    const { tilde, agent } = await start(withTool({ execute }));
    await tilde.tick("a").ended;
    await tilde.chat("Hello").ended;
    expect([statuses(agent), seen, currentTransport()]).toEqual([
      ["needs-interaction", "completed"],
      ["tilde-routine", "tilde-chat", "tilde-chat"],
      undefined,
    ]);
  });
});

test("ordinary chat fails as its handler does", async () => {
  const { tilde, agent } = await start({ handler: () => new Response("Busy", { status: 429 }) });
  const { turn, ended } = tilde.chat("Hello");
  await ended;
  expect([tilde.delivery.replies.get(turn.id), statuses(agent)]).toEqual([
    { status: 429, isStream: false, body: "Busy" },
    ["failed"],
  ]);
});

describe.each([
  ["queue", ["completed", "completed", "completed"]],
  ["interrupt", ["cancelled", "completed", "completed"]],
  ["queue_and_batch", ["completed", "completed"]],
])("under %s", (policy, expected) => {
  test("runs of a routine that allows it overlap, each in its own session", async () => {
    const { open, handler } = gated();
    const { tilde, agent } = await start({ handler, routine: { overlap: "allow" } });
    tilde.agent.concurrency_policy = policy;
    const firings = [tilde.tick("a"), tilde.tick("a")];
    await vi.waitUntil(() => agent.turns.length === 2, { timeout: 10_000 });
    open();
    await Promise.all(firings.map(({ ended }) => ended));
    expect(statuses(agent)).toEqual(["completed", "completed"]);
  });

  test("messages in a run's session are Tilde's to order", async () => {
    const { open, handler } = gated();
    const { tilde, agent } = await start({ handler });
    tilde.agent.concurrency_policy = policy;
    const { sessionId } = tilde.tick("a");
    await vi.waitUntil(() => agent.turns.length, { timeout: 10_000 });
    const [, last] = [tilde.chat("One", sessionId), tilde.chat("Two", sessionId)];
    if (policy === "interrupt") await vi.waitUntil(() => agent.finishes.length, { timeout: 10_000 });
    open();
    await last.ended;
    expect(statuses(agent)).toEqual(expected);
    expect(agent.turns.filter(({ transport }) => transport.kind === "tilde-routine")).toHaveLength(1);
  });
});

test("however a stream is cut, the same events pass, up to any request for approval", () => {
  const types = ["text-delta", "text-delta", "error", "finish", "tool-approval-request"];
  const chunk = fc.record({
    type: fc.constantFrom(...types),
    delta: fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom(...types, "[DONE]")),
  });
  fc.assert(
    fc.property(
      fc.array(fc.oneof(chunk, fc.jsonValue({ maxDepth: 1 }))),
      fc.constantFrom("\n", "\r\n"),
      fc.infiniteStream(fc.integer({ min: 1, max: 30 })),
      (chunks, newline, cuts) => {
        const encode = (list, end) => list.map((value) => `data: ${JSON.stringify(value)}${end}${end}`).join("");
        const bytes = Buffer.from(encode(chunks, newline));
        const relay = new EventRelay({ isRun: true, judge: () => ({ status: "completed" }) });
        let output = "";
        for (let at = 0, size = 0; at < bytes.length; at += size) {
          size = cuts.next().value;
          output += relay.feed(bytes.subarray(at, at + size));
        }
        const approval = chunks.findIndex((value) => value?.type === "tool-approval-request");
        expect(output + relay.feed()).toBe(encode(approval < 0 ? chunks : chunks.slice(0, approval), "\n"));
        expect(relay.needsPerson).toBe(approval >= 0);
      },
    ),
    { numRuns: 500 },
  );
});

test("a marker counts only as the whole last line", () => {
  const prompt = fc.string({ unit: fc.constantFrom(..."a \n<!->", "openbot-routine:") }).map((text) => `${text}.`);
  fc.assert(
    fc.property(prompt, fc.uuid(), (text, routineId) => {
      expect(splitMarker(`${withMarker(text, routineId)}\r\n`)).toEqual({ prompt: text, routineId });
      expect([
        splitMarker(text),
        splitMarker(withMarker("", routineId) + text),
        splitMarker(text + withMarker("", routineId).trim()),
      ]).toEqual([undefined, undefined, undefined]);
    }),
  );
});
