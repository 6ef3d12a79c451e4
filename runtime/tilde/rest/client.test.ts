import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { GENERATED, generateClient } from "../../../fixtures/generate-client.js";
import { nextAfter, normalise } from "../../../fixtures/rest-simulator/cron.js";
import { authoredCrons } from "../../../fixtures/testing/crons.js";
import { startTilde } from "../../../fixtures/testing/tilde.js";
import { cadenceOf } from "../../cadence/cadence.js";
import { parseCron } from "../../cadence/parse.js";
import { resolveAccess } from "../access.js";
import { toTildeCron } from "../cron.js";
import { safeErrorText } from "../error-text.js";
import { restClient } from "./client.js";
import { fromTildeCron } from "./cron.js";

const schedulerOf = (tilde, access) => restClient(resolveAccess({ ...tilde.access, ...access }), { backoffMs: 0 });

test("the generated client is current", async () => {
  expect(readFileSync(GENERATED, "utf8")).toBe(await generateClient());
});

describe("cron", () => {
  test("what we send has the authored ticks in Tilde's dialect, and reads back as the same cron", () => {
    fc.assert(
      fc.property(authoredCrons, fc.integer({ min: 1.8e12, max: 1.9e12 }), (authored, from) => {
        const sent = toTildeCron(authored.text);
        expect(sent).toMatch(/^(?:[\d,*-]+ ){4}(?:\*|[A-Z,]+)$/);
        for (let day = 0; day < 14; day++) {
          const time = from + day * 86_400_000;
          const tick = new Date(nextAfter(sent, time));
          expect([authored.firesAt(tick), tick]).toEqual([
            true,
            cadenceOf({ cron: authored.text, timezone: "UTC" }).next(new Date(time)),
          ]);
        }
        expect([fromTildeCron(sent), fromTildeCron(normalise(sent))]).toEqual(
          Array(2).fill(parseCron(authored.text).canonical),
        );
      }),
    );
  });

  test.each([
    ["0 9 * * 1-5", "0 9 * * 0-4"],
    ["0 0 9 ? * 2/2", "0 9 * * 1,3,5"],
    ["0 9 * * */7", "0 9 * * 0"],
    ["0 9 * * 0", undefined],
    ["30 0 9 * * *", undefined],
    ["0 0 9 * * * 2027", undefined],
  ])("Tilde's %s is our %s", (schedule, cron) => {
    expect(fromTildeCron(schedule)).toBe(cron);
  });
});

describe("access", () => {
  const good = { apiKey: "k", orgId: "o", teamId: "t" };

  test.each([
    [{}, "TILDE_API_KEY, TILDE_ORG_ID, TILDE_TEAM_ID are not set."],
    [{ ...good, apiKey: "k\n" }, "tilde.apiKey ends in a newline."],
    [{ ...good, teamId: '"t"' }, "tilde.teamId has quotes around it."],
    [{ ...good, baseUrl: "http://tilde.example" }, "tilde.baseUrl uses http"],
    [{ ...good, baseUrl: "http://127.0.0.1.example" }, "tilde.baseUrl uses http"],
    [{ ...good, baseUrl: "https://user:pw@tilde.example" }, "not a plain https address"],
  ])("%j is refused", (options, message) => {
    expect(() => resolveAccess(options)).toThrow(message);
  });

  test("an agent's own key comes first, for the endpoint only", () => {
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("TILDE_API_KEY", "team").stubEnv("AGENT_MY_BOT_API_KEY", "own");
    const keyFor = (agentId) => resolveAccess({ orgId: "o", teamId: "t" }, agentId).apiKey;
    expect([keyFor("my-bot"), keyFor("other"), keyFor()]).toEqual(["own", "team", "team"]);
  });
});

describe("error text", () => {
  const [key, prompt] = ["tld_9fK2mQ7xV4pZ8wR3", "Count the purple\nelephants in Zürich, 每天早上汇报。"];

  test.each([
    "bad value: Count the purple",
    "…PURPLE ELEPH…",
    String.raw`urple\\nelep`,
    "the%20purple%0Aele",
    String.raw`in Z\u00fcrich, \u6bcf`,
    "天早上汇",
    'unexpected word "purple"',
    Buffer.from(prompt).toString("base64"),
    "key tld_9fK2… is revoked",
    "key ****8wR3 is revoked",
  ])("%j is withheld", (text) => {
    expect(safeErrorText(text, key, [prompt])).toBeUndefined();
  });

  test("other text is shown bounded and without escapes", () => {
    expect(safeErrorText("\u001b[31mQuota\nexceeded\u0007", key, [prompt])).toBe("Quota exceeded\uFFFD");
    expect(safeErrorText("No. ".repeat(9999), key, [prompt])).toHaveLength(201);
  });
});

describe("a reply outside the contract", () => {
  test.each([
    [{ status: 200, body: "<html>Sign in</html>" }, "it is not JSON"],
    [{ status: 204, body: "" }, "it is not JSON"],
    [{ status: 404, body: "<html>Not found</html>" }, "not Tilde's JSON"],
    [{ status: 200, body: {} }, "items is missing or wrong"],
    [{ status: 200, body: { items: [{ id: "x" }] } }, "items.0.org_id is missing or wrong"],
    [{ status: 200, body: { items: [], next_page_token: "again" } }, "loop"],
    [{ status: 429, headers: { "retry-after": "3600" } }, "HTTP 429"],
  ])("%j gives a clear error", async (fault, words) => {
    const tilde = await startTilde();
    tilde.intercept = () => fault;
    await expect(schedulerOf(tilde).listRoutines()).rejects.toThrow(words);
  });

  test("tokens that never end are a loop too", async () => {
    const tilde = await startTilde();
    tilde.intercept = () => ({ status: 200, body: { items: [], next_page_token: `t${tilde.calls.length}` } });
    await expect(schedulerOf(tilde).listRoutines()).rejects.toThrow("loop");
  });

  test("a redirect is not followed", async () => {
    const [tilde, elsewhere] = [await startTilde(), await startTilde()];
    tilde.intercept = () => ({ status: 307, headers: { location: elsewhere.access.baseUrl } });
    await expect(schedulerOf(tilde).getAgent("factory")).rejects.toMatchObject({ code: "tilde-redirect" });
    expect(elsewhere.calls).toEqual([]);
  });
});

test("Retry-After is waited for", async () => {
  const tilde = await startTilde();
  const times = [];
  tilde.intercept = () =>
    times.push(Date.now()) === 1 ? { status: 429, headers: { "retry-after": "0.3" } } : undefined;
  await schedulerOf(tilde).getAgent("factory");
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(290);
});

test.each(["newest-first", "oldest-first", "by-id"])(
  "the newest executions are found when they come %s",
  async (executionOrder) => {
    const tilde = await startTilde({ switches: { executionOrder }, now: 0 });
    tilde.delivery.automatic = false;
    const { id } = tilde.add({});
    const newest = tilde
      .advanceTo(250 * 86_400_000)
      .slice(-3)
      .reverse();
    const rows = await schedulerOf(tilde).listExecutions(id, { count: 3 });
    expect(rows.slice(0, 3).map((row) => row.id)).toEqual(newest.map(({ execution }) => execution.id));
    expect(tilde.calls).toHaveLength(executionOrder === "newest-first" ? 1 : 4);
  },
);
