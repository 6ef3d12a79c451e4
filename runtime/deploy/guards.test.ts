import { expect, test } from "vitest";
import { deployGuards } from "../../fixtures/contracts/deploy-guards.js";
import { restHarness } from "../../fixtures/contracts/rest-harness.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { applyPlan, planRoutines } from "./plan.js";
import { stopRoutines } from "./stop.js";

const a = { slug: "a", prompt: "Keep to the schedule for tomorrow's trigger review." };
const running = (tilde) =>
  [...tilde.state.routines.values()].flatMap(({ enabled, name, agent_id }) => (enabled ? `${agent_id}/${name}` : []));

deployGuards(() => restHarness({}));

async function withTwoAgents(...sketches) {
  const tilde = await startTilde();
  tilde.state.agents.set("other", tilde.agent);
  await deployTo(tilde, manifestOf(sketches));
  tilde.calls = [];
  return { tilde, move: (options) => deployTo(tilde, manifestOf([a], { agentId: "other" }), options) };
}

test("a change of agent is refused, naming what the old one runs, and with adopt one copy runs", async () => {
  const { tilde, move } = await withTwoAgents(a, { slug: "b" });
  await expect(move()).rejects.toMatchObject({
    code: "agent-conflict",
    message: expect.stringMatching(/(?=.*a on the agent "factory")(?=.*b on the agent "factory")/),
  });
  expect(tilde.writes).toEqual([]);
  expect([(await move({ adopt: true })).ok, running(tilde)]).toEqual([true, ["other/a"]]);
  expect((await move()).actions).toMatchObject([{ action: "no-op" }]);
});

test("a stop follows a routine to another agent", async () => {
  const { tilde, move } = await withTwoAgents(a);
  tilde.edit("a", (routine) => Object.assign(routine, { enabled: false }));
  expect([(await move()).ok, running(tilde)]).toEqual([false, []]);
  expect([(await move({ resume: true })).ok, running(tilde)]).toEqual([true, ["other/a"]]);
});

test.each([false, true])("a rename whose create is refused leaves the old one running (prune: %s)", async (prune) => {
  const { tilde } = await withTwoAgents(a);
  tilde.intercept = ({ body }) => (body?.name === "new" ? { status: 400 } : undefined);
  const { ok } = await deployTo(tilde, manifestOf([{ ...a, slug: "new" }]), { prune });
  expect([ok, running(tilde), tilde.writes.length]).toEqual([false, ["factory/a"], 1]);
});

test("so does one that Tilde will not switch on", async () => {
  const { tilde } = await withTwoAgents(a);
  tilde.intercept = ({ body }) => (body?.name === "new" && body.enabled ? { status: 400 } : undefined);
  const { actions } = await deployTo(tilde, manifestOf([{ ...a, slug: "new" }]));
  expect([actions[0].error, running(tilde)]).toEqual([expect.stringContaining("keeps running"), ["factory/a"]]);
});

const planFor = (tilde, installation) =>
  planRoutines(manifestOf([{ slug: "a", prompt: `For ${installation}.` }], { installation }), reach(tilde));

test("of two installations that create one slug at once, the one whose prompt is lost fails", async () => {
  const tilde = await startTilde();
  const plans = await Promise.all(["one", "two"].map((installation) => planFor(tilde, installation)));
  const bothWriting = [];
  tilde.intercept = ({ method }) =>
    method === "PUT"
      ? new Promise((go) => bothWriting.push(go) === 2 && bothWriting.map((release) => release()))
      : undefined;
  const winners = (await Promise.all(plans.map((plan) => applyPlan(plan)))).filter(({ ok }) => ok);
  expect(winners.map(({ target }) => `For ${target.installation}.`)).toEqual([
    tilde.routine("a").instruction.split("\n")[0],
  ]);
});

test("if the first has finished by the time the second's write lands, the second fails", async () => {
  const tilde = await startTilde();
  const [first, second] = await Promise.all(["one", "two"].map((installation) => planFor(tilde, installation)));
  tilde.intercept = async ({ body }) => {
    if (!body?.instruction.startsWith("For two")) return;
    expect((await applyPlan(first)).ok).toBe(true);
    tilde.advanceTo(tilde.state.now + 50);
  };
  expect((await applyPlan(second)).actions[0].error).toContain("ours replaced it");
});

test.each([
  ["Invalid schedule for trigger", "Invalid schedule for trigger"],
  ["Invalid instruction: schedule for tomorrow", "withheld"],
])("Tilde's error %j, beside a prompt with some of its words, gives %j", async (message, shown) => {
  const tilde = await startTilde();
  tilde.failNext("automations-put", { status: 400, body: { name: "Bad", message } });
  expect((await deployTo(tilde, manifestOf([a]))).actions[0].error).toContain(shown);
});

test("a stop that was resumed on the new agent does not come back from the old one", async () => {
  const { tilde, move } = await withTwoAgents(a);
  tilde.edit("a", (routine) => Object.assign(routine, { enabled: false }));
  await move({ resume: true });
  for (const source of [{ ...a, enabled: false }, a, { ...a, slug: "b" }, { ...a, slug: "c" }])
    expect((await deployTo(tilde, manifestOf([source], { agentId: "other" }), { prune: true })).ok).toBe(true);
  expect(running(tilde)).toEqual(["other/c"]);
});

test("a rename whose new cron Tilde misreads does not prune the old one, which keeps running", async () => {
  const { tilde } = await withTwoAgents(a);
  tilde.intercept = ({ body }) => {
    if (body?.name === "new" && body.enabled) body.triggers[0].schedule = "0 3 * * *";
  };
  const { ok } = await deployTo(tilde, manifestOf([{ ...a, slug: "new", cron: "0 8 * * *" }]), { prune: true });
  expect([ok, running(tilde)]).toEqual([false, ["factory/a"]]);
});

test.each([[["a"]], ["all"]])("stop %j reaches a routine whose stamp has lost its slug", async (slugs) => {
  const { tilde } = await withTwoAgents(a);
  tilde.edit("a", ({ metadata }) => Object.assign(metadata.openbot_routine, { slug: 7 }));
  expect([(await stopRoutines(manifestOf([]), slugs, reach(tilde))).ok, running(tilde)]).toEqual([true, []]);
});

test("among many routines, one create reads the list once, and one stop not at all", async () => {
  const many = Array.from({ length: 201 }, (_, index) => ({ slug: `r${index}` }));
  const { tilde } = await withTwoAgents(...many);
  const pages = () => tilde.calls.filter(({ operation }) => operation === "automations-list").length;
  expect([(await deployTo(tilde, manifestOf([...many, a]))).ok, pages()]).toEqual([true, 3]);
  tilde.calls = [];
  expect([(await stopRoutines(manifestOf([]), ["a"], reach(tilde))).ok, tilde.calls.length]).toEqual([true, 3]);
});

test("an echo of a whole prompt is withheld, though all its words could be an API's", async () => {
  const tilde = await startTilde();
  const prompt = "Delete the expired sessions.";
  tilde.failNext("automations-put", { status: 400, body: { name: "Bad", message: `Invalid instruction: ${prompt}` } });
  expect((await deployTo(tilde, manifestOf([{ slug: "a", prompt }]))).actions[0].error).toContain("withheld");
});
