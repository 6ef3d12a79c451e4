import { expect, test } from "vitest";
import { startAgent } from "../../fixtures/testing/agent.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { APIS, startWorld } from "../../fixtures/testing/world.js";
import { HOUR_MS } from "../base/time.js";
import { routinesView } from "./index.js";
import { REFRESH_MS } from "./protocol.js";

const manifest = manifestOf([{ slug: "a" }]);
const RUN = "http://control.example/admin/routines?routines-call=run&slug=a&key=0123456789abcdef&again=true";
const OVERVIEW = "http://control.example/admin/routines?routines-call=overview";
const fromPage = { method: "POST", headers: { "x-routines-view": "1" } };

async function start(options) {
  const tilde = await startTilde();
  await deployTo(tilde, manifest);
  await startAgent(tilde);
  const view = routinesView({
    ...reach(tilde),
    now: () => new Date(tilde.state.now),
    manifest,
    authorize: () => true,
    ...options,
  });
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

test("behind a proxy that changes Host, Run now works with X-Forwarded-Host, and otherwise names it", async () => {
  const { send } = await start();
  const headers = { ...fromPage.headers, origin: "https://public.example" };
  const refused = await (await send(RUN, { method: "POST", headers })).json();
  expect(refused.error).toMatchObject({ hint: expect.stringContaining("X-Forwarded-Host"), notStarted: true });
  const forwarded = { ...headers, "x-forwarded-host": "public.example, inner.example" };
  expect((await send(RUN, { method: "POST", headers: forwarded })).status).toBe(200);
});

test.each(["since=soon", "before=2027-13-45", "follow={", `slug=${"a".repeat(201)}`])(
  "a call with %s is refused before Tilde is asked",
  async (query) => {
    const { tilde, send } = await start();
    tilde.calls = [];
    expect([(await send(`${OVERVIEW}&${query}`, { headers: fromPage.headers })).status, tilde.calls]).toEqual([
      400,
      [],
    ]);
  },
);

test("a Tilde that hangs is given up on after one try", async () => {
  const { tilde, send } = await start({ timing: { timeoutMs: 200 } });
  Object.assign(tilde, { calls: [], intercept: () => "hang" });
  const { error } = await (await send(OVERVIEW, { headers: fromPage.headers })).json();
  expect([error.message, tilde.calls.length < 2]).toEqual(["Tilde did not answer within 0.2 seconds.", true]);
});

test.each(APIS)(
  "on the %s API, pages share reads, a firing is read first, and the rest within the budget",
  async (api) => {
    const world = await startWorld(
      Array.from({ length: 30 }, (_, index) => ({
        slug: `r${index}`,
        cron: index % 10 === 9 ? "0 * * * *" : "0 9 1 1 *",
      })),
      { api },
    );
    // Routines with recent runs cost more to read than the others.
    await world.advanceTo(world.tilde.state.now + 5.5 * HOUR_MS);
    const ask = async (query) =>
      (await world.view(new Request(`${OVERVIEW}&${query}`, { headers: fromPage.headers }))).json();
    let facts = await ask("quick=true");
    expect(new Set(facts.rows.map(({ reading }) => reading))).toEqual(new Set(["due"]));
    while (facts.rows.some(({ reading }) => reading === "due")) facts = await ask(`since=${Date.parse(facts.asOf)}`);
    const round = async () => {
      world.tilde.state.now += REFRESH_MS;
      world.tilde.calls = [];
      const newer = `since=${Date.parse(facts.asOf) + 1}`;
      await Promise.all([ask(newer), ask(newer)]);
      facts = await ask(newer);
      return world.tilde.calls.length;
    };

    const [start, costs] = [facts.asOf, []];
    for (let rounds = 0; facts.rows.some(({ readAt }) => readAt === start); rounds++) {
      costs.push(await round());
      expect(costs.slice(-3).reduce((sum, cost) => sum + cost)).toBeLessThanOrEqual(60);
      expect(rounds).toBeLessThan(15);
    }
    world.failing.add("r29");
    await world.tick("r29");
    await round();
    expect(facts.rows[0]).toMatchObject({ slug: "r29", health: "failing" });
  },
);
