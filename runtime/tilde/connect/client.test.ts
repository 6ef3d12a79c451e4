import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { refusal } from "../../../fixtures/connect-simulator/http.js";
import { ACCOUNT } from "../../../fixtures/connect-simulator/state.js";
import { listen } from "../../../fixtures/listen.js";
import { deployToConnect, reachConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { chooseAccess, openScheduler } from "../open.js";

const open = (tilde, options = {}) => openScheduler(manifestOf([]), { ...reachConnect(tilde), ...options });

describe("the choice of API", () => {
  const TILDE_URL = "https://tilde.example";
  const REST = { TILDE_API_KEY: "k", TILDE_ORG_ID: "o", TILDE_TEAM_ID: "t" };

  test.each([
    [{ TILDE_URL: `${TILDE_URL}/api/` }, undefined, { url: `${TILDE_URL}/api`, apiKey: undefined }],
    [{ TILDE_URL: "http://tilde.example", TILDE_API_KEY: "" }, undefined, { url: "http://tilde.example" }],
    [{ ...REST, TILDE_URL: "" }, undefined, { teamId: "t" }],
    [REST, { url: TILDE_URL }, { url: TILDE_URL, apiKey: "k" }],
    [{ ...REST, TILDE_URL }, { teamId: "u" }, { teamId: "u" }],
  ])("%j and the options %j give %j", (variables, tilde, access) => {
    expect(chooseAccess({ variables, tilde })).toMatchObject(access);
  });

  test.each([
    [
      { ...REST, TILDE_URL },
      undefined,
      "TILDE_URL chooses Tilde's Connect API, and TILDE_ORG_ID and TILDE_TEAM_ID its REST API.",
    ],
    [{}, { url: TILDE_URL, teamId: "t" }, "tilde.url chooses Tilde's Connect API, and tilde.teamId its REST API."],
    [{}, undefined, /^TILDE_URL is not set. .*REST.*TILDE_ORG_ID/],
    [{}, { agentId: ACCOUNT.agentId }, "TILDE_URL is not set."],
    [
      { TILDE_URL: "http://tilde.example", TILDE_API_KEY: "k" },
      undefined,
      "TILDE_URL uses http, which would send the key in the clear.",
    ],
    [{ TILDE_URL: "https://me:pw@tilde.example" }, undefined, "TILDE_URL is not a plain https address."],
    [{ TILDE_URL: "tilde.example" }, undefined, "TILDE_URL is not a plain https address."],
    [{ TILDE_URL, TILDE_API_KEY: "k\n" }, undefined, "TILDE_API_KEY ends in a newline."],
    [{ TILDE_URL, TILDE_AGENT_ID: "factory" }, undefined, "TILDE_AGENT_ID is not a UUID."],
  ])("%j and the options %j are refused", (variables, tilde, message) => {
    expect(() => chooseAccess({ variables, tilde })).toThrow(message);
  });
});

test("the agent is the one with the id, or else the only one with just that name", async () => {
  const tilde = await startConnect({ switches: { pageCap: 2 } });
  const withId = (agentId) => open(tilde, { tilde: { ...tilde.access, agentId } });
  for (const name of ["Factory", "factory-2", "old factory"]) tilde.state.addAgent(name).paused = true;
  expect((await open(tilde)).agent.cannotRun).toBeUndefined();
  const twin = Object.assign(tilde.state.addAgent("factory"), { local: true });
  await expect(open(tilde)).rejects.toMatchObject({
    message: expect.stringContaining(`${twin.id} (local)`),
    hint: expect.stringContaining("TILDE_AGENT_ID"),
  });
  expect((await withId(twin.id)).agent.onLaptop).toContain("laptop");
  await expect(withId("00000000-0000-4000-8000-000000000000")).rejects.toMatchObject({ code: "agent-unknown" });
});

test.each([
  [{ status: 200, body: "<html>purple" }, "reply", "not the JSON"],
  [{ status: 200, body: { routines: "purple" } }, "reply", "not the JSON"],
  [
    { status: 200, body: { routines: [{ id: "1", instruction: "purple" }] } },
    "reply",
    "a field that we need is missing",
  ],
  [{ status: 200, body: "{}", headers: { "content-length": `${2 ** 29}` } }, "reply", "past the limit of 256 MiB"],
  [{ status: 204 }, "reply", "not the JSON"],
  [{ status: 404, body: "purple" }, "reply", "lacks this call"],
  [{ status: 404, body: { message: "purple" } }, "reply", "lacks this call"],
  [refusal("unimplemented", "purple"), "reply", "lacks this call"],
  [{ status: 307, headers: { location: "/elsewhere" } }, "redirect", "never follows"],
  [refusal("unauthenticated", ACCOUNT.apiKey), "denied", "refused tilde.apiKey"],
  [refusal("internal", "purple"), "unavailable", "withheld"],
  [{ status: 502, body: "purple" }, "unavailable", "HTTP 502"],
  [{ status: 429, headers: { "retry-after": "3600" } }, "unavailable", "a wait of 3600 s"],
  ["hang", "unreachable", "no answer in 0.05 s"],
  ["drop", "unreachable", "the connection was dropped"],
])("%j gives a clear error that quotes nothing", async (fault, kind, words) => {
  const tilde = await startConnect();
  const timing = { backoffMs: 0, timeoutMs: fault === "hang" ? 50 : 5000 };
  tilde.intercept = ({ operation }) => (operation === "ListRoutines" ? fault : undefined);
  const error = await (await open(tilde, { timing })).list().catch((thrown) => thrown);
  expect(error).toMatchObject({ kind, message: expect.stringContaining(words) });
  expect(inspect(error, { depth: null })).not.toMatch(/purple|tld_/);
});

test.each([
  ["Invalid cron schedule", "invalid_argument: Invalid cron schedule"],
  ["Bad prompt: Count the purple elephants", "withheld"],
  [`Bad key ${ACCOUNT.apiKey}`, "withheld"],
])("a write that Tilde refuses with %j says %j", async (text, words) => {
  const tilde = await startConnect();
  tilde.failNext("CreateRoutine", refusal("invalid_argument", text));
  const { actions } = await deployToConnect(tilde, manifestOf([{ slug: "a", prompt: "Count the purple elephants." }]));
  expect(actions[0].error).toContain(words);
});

test("pages that never end are refused", async () => {
  const tilde = await startConnect();
  tilde.intercept = () => ({ status: 200, body: { nextPageToken: "again" } });
  await expect(open(tilde)).rejects.toThrow("its pages repeat");
});

test("a caller that gives up on a shared list leaves it to the others", async () => {
  const tilde = await startConnect();
  tilde.add({ name: "a" });
  const [scheduler, controller] = [await open(tilde), new AbortController()];
  tilde.calls = [];
  tilde.intercept = () => controller.abort(new Error("Enough."));
  const results = await Promise.allSettled([scheduler.get("a", { signal: controller.signal }), scheduler.get("a")]);
  expect([results, tilde.calls.length]).toMatchObject([
    [{ reason: { message: "Enough." } }, { value: { slug: "a" } }],
    1,
  ]);
});

test("a caller that gives up on the ingress token leaves the others to ask for their own", async () => {
  const tilde = await startConnect({ switches: { sendsDate: false } });
  tilde.add({ name: "a" });
  const [scheduler, controller] = [await open(tilde), new AbortController()];
  const [routine, query] = [await scheduler.get("a"), { count: 1, now: new Date() }];
  tilde.intercept = vi.fn().mockImplementationOnce(() => controller.abort());
  const results = await Promise.allSettled(
    [controller.signal, undefined].map((signal) => scheduler.listRuns(routine, { ...query, signal })),
  );
  expect(results).toMatchObject([{ status: "rejected" }, { value: { runs: [], isAll: true } }]);
});

test.each([
  [{ runUpdate: true }, {}, []],
  [{}, {}, ["run-update: advice"]],
  [{ runUpdate: true, paused: true }, {}, ["agent: fails"]],
  [{ runUpdate: true, online: false, local: true }, {}, ["agent: fails", "local: fails"]],
  [{ runUpdate: true }, { issuesIngressTokens: false }, ["ingress-token: fails"]],
])("the checks of an agent with %j and switches %j find %j", async (agent, switches, found) => {
  const tilde = await startConnect({ switches });
  Object.assign(tilde.agent, agent);
  const checks = await (await open(tilde)).checks([]);
  expect(checks.flatMap(({ name, ok, advice }) => (!ok ? `${name}: fails` : advice ? `${name}: advice` : []))).toEqual(
    found,
  );
});

test.each([
  ["breaks off", (response) => response.destroy(), "the connection was dropped"],
  ["stalls", () => {}, "no answer in 0.2 s"],
])("a reply that %s halfway is a failure to reach Tilde", async (_, end, words) => {
  const server = await listen((_request, response) => {
    response.writeHead(200, { "content-type": "application/json" }).write("{", () => end(response));
  });
  onTestFinished(() => server.close());
  const options = { tilde: { url: server.url }, timing: { backoffMs: 0, timeoutMs: 200 } };
  await expect(openScheduler(manifestOf([]), options)).rejects.toThrow(words);
});
