import { expect, test } from "vitest";
import { startAgent } from "../../fixtures/testing/agent.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { routinesView } from "./index.js";

const manifest = manifestOf([{ slug: "a" }]);
const RUN = "http://control.example/admin/routines?routines-call=run&slug=a&key=0123456789abcdef";
const fromPage = { method: "POST", headers: { "x-routines-view": "1" } };

async function start(options) {
  const tilde = await startTilde();
  await deployTo(tilde, manifest);
  await startAgent(tilde);
  const view = routinesView({ ...reach(tilde), manifest, authorize: () => true, ...options });
  return { tilde, send: (url, init) => view(new Request(url, init)) };
}

test("it cannot be built without authorize", () => {
  expect(() => routinesView({ manifest })).toThrow("needs authorize");
});

test.each([
  [false, 403],
  ["yes", 403],
  [{}, 403],
  [Response.redirect("http://control.example/login"), 302],
])("authorize giving %j keeps everything out", async (verdict, status) => {
  const { tilde, send } = await start({ authorize: async () => verdict });
  tilde.calls = [];
  expect([(await send("http://control.example/")).status, (await send(RUN, fromPage)).status, tilde.calls]).toEqual([
    status,
    status,
    [],
  ]);
});

test("Run now is a POST that only the page can make, and its key makes it one run", async () => {
  const { tilde, send } = await start();
  const plus = (headers) => ({ ...fromPage, headers: { ...fromPage.headers, ...headers } });
  const refused = [
    { ...fromPage, method: "GET" },
    { method: "OPTIONS" },
    { method: "POST" },
    plus({ origin: "http://other.example" }),
    plus({ origin: "null" }),
    plus({ "sec-fetch-site": "same-site" }),
  ];
  expect(await Promise.all(refused.map(async (init) => (await send(RUN, init)).status))).toEqual([
    405, 405, 403, 403, 403, 403,
  ]);
  expect(tilde.runs.size).toBe(0);
  const replies = await Promise.all([send(RUN, fromPage), send(RUN, plus({ origin: "http://control.example" }))]);
  expect([replies.map(({ status }) => status), tilde.runs.size]).toEqual([[200, 200], 1]);
});

test("an error that is not ours is not shown", async () => {
  const { send } = await start({ manifest: () => JSON.parse("purple elephants") });
  const reply = await send(RUN, fromPage);
  expect([reply.status, await reply.text()]).toEqual([500, expect.not.stringContaining("purple")]);
});
