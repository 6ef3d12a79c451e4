import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { NEVER, streamOf } from "../../fixtures/testing/agent.js";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../../fixtures/testing/project.js";
import { currentTransport, reportOutcome, routineEndpoint, routineRunner } from "../../runtime/entries/endpoint.js";
import { testRoutine } from "./testing.js";

const untouched = () => expect.unreachable();
const shared = {
  store: { claim: untouched, read: untouched, release: untouched },
  logger: { info: untouched, error: untouched },
  timeoutMs: 300,
};
const usage = { inputTokens: 4 };

/** Each makes an agent that says what `say` gives, and stops for the reason that it names. */
const WRAPPERS = {
  routineRunner: (say) =>
    routineRunner({ ...shared, handler: async (_ctx, turn) => ({ ...(await say(turn)), usage }) }),
  routineEndpoint: (say) =>
    routineEndpoint({
      ...shared,
      signingKey: "test",
      tilde: { apiKey: "test", orgId: "test", teamId: "test", baseUrl: "https://tilde.invalid" },
      async handler(_request, turn) {
        const { text, finishReason } = await say(turn);
        return streamOf(
          { type: "text-delta", id: "1", delta: text },
          { type: "finish", finishReason, messageMetadata: { usage } },
        );
      },
    }),
};

describe.each(Object.entries(WRAPPERS))("with %s", (_name, wrap) => {
  const project = () =>
    tempProject({ "routines/digest.md": markdownRoutine("0 9 * * *", "Write it.", "timezone: Asia/Tokyo") });

  test("the real handler gets the tick's prompt and transport, and nothing else is called", async () => {
    const fetched = vi.spyOn(globalThis, "fetch").mockImplementation(untouched);
    onTestFinished(() => fetched.mockRestore());
    const root = project();
    const agent = wrap(({ prompt }) => ({ text: `${currentTransport().scheduledAt} ${prompt}` }));
    expect(await testRoutine(agent, "digest", { root, at: "2027-03-01T09:00:00+09:00" })).toEqual({
      status: "completed",
      text: expect.stringMatching(/^2027-03-01T00:00:00.000Z Write it\.\n\n.*Monday 2027-03-01 09:00 Asia\/Tokyo/),
      usage,
    });
    writeFiles(join(root, AGENT_DIR), { "routines/digest.md": markdownRoutine("30 6 * * *", "Edited.") });
    expect((await testRoutine(agent, "digest", { root })).text).toMatch(/T06:30:00.000Z Edited\./);
    expect(fetched).not.toHaveBeenCalled();
  });

  test("a run is judged as in production", async () => {
    const root = project();
    const error = new Error("x");
    const results = [];
    for (const say of [
      () => ({ text: "Half", finishReason: "length" }),
      () => reportOutcome("skipped") ?? { text: "Holiday" },
      () => Promise.reject(error),
      () => NEVER,
    ])
      results.push(await testRoutine(wrap(say), "digest", { root }));
    expect(results).toEqual([
      { status: "failed", reason: "length", text: "Half", usage },
      { status: "skipped", reason: "declined", text: "Holiday", usage },
      { status: "failed", reason: "threw", error },
      { status: "timed-out" },
    ]);
  });
});

test("a mistake is named", async () => {
  const root = tempProject({ "routines/digest.md": markdownRoutine() });
  const agent = WRAPPERS.routineRunner(() => ({}));
  await expect(testRoutine((ctx) => agent(ctx), "digest", { root })).rejects.toThrow("very function");
  await expect(testRoutine(agent, "digets", { root })).rejects.toThrow('Did you mean "digest"?');
  for (const at of ["2027-03-01T09:00", "2027-03-01", "soon"])
    await expect(testRoutine(agent, "digest", { root, at })).rejects.toThrow("with an offset");
  writeFiles(join(root, AGENT_DIR), { "routines/other.md": markdownRoutine("61 * * * *") });
  await expect(testRoutine(agent, "digest", { root })).rejects.toThrow("routines/other.md:2");
});

test("members of ctx can be supplied", async () => {
  const agent = routineRunner({ ...shared, handler: (ctx) => ctx.message.history() });
  const ctx = { message: { history: () => "Earlier" } };
  const root = tempProject({ "routines/digest.md": markdownRoutine() });
  expect(await testRoutine(agent, "digest", { root, ctx })).toEqual({ status: "completed", text: "Earlier" });
});
