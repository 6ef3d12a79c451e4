import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { ACCOUNT } from "../../fixtures/rest-simulator/state.js";
import { PROFILES } from "../../fixtures/rest-simulator/switches.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { DAY_MS, HOUR_MS } from "../base/time.js";
import { applyPlan, planRoutines } from "./plan.js";

const SATURDAY = Date.parse("2027-01-02T12:00:00Z");
const a = { slug: "a", prompt: "Count the purple elephants." };
const b = { slug: "b", prompt: "Feed the giraffes." };
const brief = ({ actions }) =>
  actions.map(({ action, slug, changes, error }) =>
    [action, slug, changes?.join("+"), error && "!"].filter(Boolean).join(" "),
  );
const set = (fields) => (routine) => Object.assign(routine, fields);
const setTrigger = (fields) => (routine) => Object.assign(routine.triggers[0], fields);

describe.each(PROFILES)("with the %s switches", (_name, switches) => {
  /** A Tilde that has these routines already. */
  async function deployed(...sketches) {
    const tilde = await startTilde({ switches, now: SATURDAY });
    const deploy = (list, options, settings) => deployTo(tilde, manifestOf(list, settings), options);
    expect((await deploy(sketches)).ok).toBe(true);
    tilde.calls = [];
    return { tilde, deploy };
  }

  test("absent: create, with weekdays as names, a marker, a stamp and team access", async () => {
    const { tilde, deploy } = await deployed();
    const { actions, target } = await deploy([{ ...a, labels: { team: "ops" } }]);
    const { id } = tilde.routine("a");
    expect(target).toEqual({ orgId: "org-sim", teamId: "team-sim", agentId: "factory", installation: "my-agent" });
    expect(actions).toEqual([
      { action: "create", id, slug: "a", cadence: { to: "At 09:00, Monday through Friday (UTC)" } },
    ]);
    expect(tilde.writes[0].body.triggers[0].schedule).toBe("0 9 * * MON,TUE,WED,THU,FRI");
    expect(tilde.routine("a")).toMatchObject({
      enabled: true,
      instruction: `${a.prompt}\n\n<!-- openbot-routine:${id} -->`,
      authorization: { visibility: "team", ownership: "team" },
      metadata: {
        openbot_routine: {
          installation: "my-agent",
          slug: "a",
          labels: { team: "ops" },
          enabled: true,
          digest: expect.stringMatching(/^sha256:/),
        },
      },
      triggers: [{ enabled: true, next_run_at: "2027-01-04T09:00:00.000Z" }],
    });
  });

  test("equal: no write, also past the first page and when the schedule is spelled otherwise", async () => {
    const many = Array.from({ length: 130 }, (_, index) => ({ slug: `r${index}`, enabled: index % 2 === 0 }));
    const { tilde, deploy } = await deployed(...many);
    tilde.edit("r0", setTrigger({ schedule: "0 0 9 * * 2-6" }));
    expect(new Set((await deploy(many)).actions.map(({ action }) => action))).toEqual(new Set(["no-op"]));
    expect(tilde.writes).toEqual([]);
  });

  test("changed: update in place, keeping the trigger, other metadata and the access modes", async () => {
    const { tilde, deploy } = await deployed(a);
    tilde.edit("a", (routine) => {
      routine.metadata.note = "kept";
      routine.triggers[0].metadata = { colour: "red" };
      routine.authorization.ownership = "private";
    });
    const { id, triggers } = tilde.routine("a");
    const { actions } = await deploy([{ slug: "a", cron: "0 8 * * 0", labels: { x: "y" } }]);
    expect(actions).toMatchObject([
      {
        action: "update",
        changes: ["cron", "prompt", "labels"],
        cadence: { from: expect.stringContaining("Monday"), to: "At 08:00, only on Sunday (UTC)" },
      },
    ]);
    expect(tilde.writes).toMatchObject([{ method: "PUT", routineId: id, body: { expected_version: 2 } }]);
    expect(tilde.routine("a")).toMatchObject({
      metadata: { note: "kept" },
      authorization: { ownership: "private" },
      triggers: [{ id: triggers[0].id, metadata: { colour: "red" } }],
    });
  });

  test.each([
    ["cron", setTrigger({ schedule: "0 9 * * 1-5" })],
    ["cron", setTrigger({ schedule: "0 9 1 * MON" })],
    ["prompt", set({ instruction: "Other." })],
    ["agent", set({ agent_id: "other" })],
    ["name", set({ name: "A" })],
    ["triggers", setTrigger({ id: randomUUID() })],
    [
      "triggers",
      (routine) =>
        routine.triggers.push({ id: randomUUID(), kind: "event", signal_provider_instance_id: "x", signal_type: "y" }),
    ],
    ["stamp", set({ metadata: null })],
  ])("drifted: %s is put right", async (field, change) => {
    const { tilde, deploy } = await deployed(a);
    tilde.state.agents.set("other", tilde.agent);
    tilde.edit("a", change);
    expect(brief(await deploy([a]))).toEqual([`update a ${field}`]);
    expect(brief(await deploy([a]))).toEqual(["no-op a"]);
  });

  test.each([
    ["the routine", set({ enabled: false })],
    ["its trigger", setTrigger({ enabled: false })],
    ["the routine, by an edit that also cleared the stamp,", set({ enabled: false, metadata: null })],
  ])("%s switched off in Tilde: stays off and fails, until the source agrees or --resume", async (_what, stop) => {
    const { tilde, deploy } = await deployed(a);
    tilde.edit("a", stop);
    const held = await deploy([{ slug: "a" }, b]);
    expect([held.ok, brief(held), tilde.writes.length]).toEqual([false, ["retain a !", "create b"], 1]);
    expect(brief(await deploy([a, b], { resume: true }))[0]).toMatch(/^update a enabled/);
    tilde.edit("a", stop);
    expect((await deploy([{ ...a, enabled: false }, b])).ok).toBe(true);
    expect(brief(await deploy([a, b]))).toEqual(["update a enabled", "no-op b"]);
    expect(tilde.routine("a")).toMatchObject({ enabled: true, triggers: [{ enabled: true }] });
  });

  test("a stop between the plan and the write is not undone", async () => {
    const { tilde } = await deployed(a);
    const plan = await planRoutines(manifestOf([{ slug: "a" }]), reach(tilde));
    tilde.edit("a", set({ enabled: false }));
    expect((await applyPlan(plan)).actions[0].error).toContain("--resume");
    expect(tilde.routine("a").enabled).toBe(false);
  });

  test.each([
    ["an edit", manifestOf([{ slug: "a" }])],
    ["a takeover", manifestOf([a], { installation: "fork" })],
  ])("%s with --resume does not undo a stop that came after the plan", async (_name, manifest) => {
    const { tilde } = await deployed(a);
    const plan = await planRoutines(manifest, { ...reach(tilde), resume: true, adopt: true });
    tilde.edit("a", set({ enabled: false }));
    expect([(await applyPlan(plan)).ok, tilde.routine("a").enabled]).toEqual([false, false]);
  });

  test.each(["my-agent", "fork"])("nor does a create, planned before %s made the routine", async (installation) => {
    const { tilde, deploy } = await deployed();
    const plan = await planRoutines(manifestOf([a]), reach(tilde));
    await deploy([a], {}, { installation });
    tilde.edit("a", set({ enabled: false }));
    expect([(await applyPlan(plan)).ok, tilde.routine("a").enabled, tilde.writes.length]).toEqual([false, false, 1]);
  });

  test.each([{ "retry-after": "0.01" }, {}])(
    "nor a create that is tried again after a 503 with %j",
    async (headers) => {
      const { tilde, deploy } = await deployed();
      let reads = 0;
      tilde.failNext("automations-put", { status: 503, headers });
      const fail = tilde.intercept;
      tilde.intercept = (call) => {
        if (call.operation === "automations-get" && ++reads === 1)
          tilde.add({ ...tilde.writes[0].body, enabled: false }, call.routineId);
        return fail?.(call);
      };
      expect([(await deploy([a])).ok, tilde.routine("a").enabled]).toEqual([false, false]);
    },
  );

  test("a routine that stops being ours after the plan is not deleted, and the deploy says so", async () => {
    const { tilde } = await deployed(a);
    const plan = await planRoutines(manifestOf([b]), { ...reach(tilde), prune: true });
    tilde.edit("a", set({ metadata: null }));
    expect([brief(await applyPlan(plan)), tilde.routine("a").enabled]).toEqual([["delete a !", "create b"], true]);
  });

  test("a Tilde that accepts writes and stores none gets two, and the deploy says that the routine is on", async () => {
    const { tilde, deploy } = await deployed(a);
    tilde.intercept = ({ body }) => body && { status: 200, body: tilde.routine("a") };
    const { actions } = await deploy([{ ...a, cron: "0 10 * * *" }]);
    expect([tilde.writes.length, actions[0].error]).toEqual([2, expect.stringContaining("stop it in Tilde")]);
  });

  test("a new routine with a wrong next run that cannot be stopped is said to be on", async () => {
    const { tilde, deploy } = await deployed();
    tilde.state.scheduleErrorMs = HOUR_MS;
    tilde.intercept = ({ body }) => (body?.enabled === false ? { status: 500 } : undefined);
    expect((await deploy([a])).actions[0].error).toMatch(/stop it in Tilde.*HTTP 500/);
  });

  test("under a steady 429, tries do not multiply", async () => {
    const { tilde, deploy } = await deployed(a);
    const busy = { status: 429, headers: { "retry-after": "0.01" } };
    tilde.intercept = ({ routineId }) => routineId && busy;
    await deploy([{ slug: "a" }, b]);
    const methods = (id) =>
      tilde.calls.flatMap(({ routineId, method }) => (routineId === id ? method[0] : [])).join("");
    expect([...new Set(tilde.writes.map(({ routineId }) => routineId))].map(methods).sort()).toEqual([
      "PGGGGG",
      "PPPPP",
    ]);
  });

  test.each([
    [0, "Sun 2027-01-03 09:00 UTC"],
    [2, 'stored "0 9 * * 0-4"'],
  ])("a schedule that Tilde stores with other days is switched off, %i days after a Saturday", async (days, error) => {
    const { tilde, deploy } = await deployed();
    tilde.advanceTo(SATURDAY + days * DAY_MS);
    tilde.intercept = ({ body }) => void (body && setTrigger({ schedule: "0 9 * * 1-5" })(body));
    expect((await deploy([a])).actions[0].error).toContain(error);
    expect(tilde.routine("a").enabled).toBe(false);
  });

  test("another installation's: an error before any write, unless --adopt", async () => {
    const { tilde, deploy } = await deployed(a);
    await expect(deploy([a, b], {}, { installation: "fork" })).rejects.toMatchObject({ code: "installation-conflict" });
    expect(brief(await deploy([b], { prune: true }, { installation: "fork" }))).toEqual(["create b", "retain"]);
    expect(tilde.writes).toHaveLength(1);
    expect(brief(await deploy([a, b], { adopt: true }, { installation: "fork" }))).toEqual([
      "update a stamp",
      "no-op b",
    ]);
  });

  test("removed: switched off, then retained; back on when it returns; deleted with --prune", async () => {
    const { tilde, deploy } = await deployed(a, b);
    expect(brief(await deploy([b]))).toEqual(["update a enabled", "no-op b"]);
    expect(tilde.routine("a")).toMatchObject({ enabled: false, instruction: expect.stringContaining(a.prompt) });
    expect(brief(await deploy([b]))).toEqual(["no-op b", "retain a"]);
    expect(brief(await deploy([a, b]))).toEqual(["update a enabled", "no-op b"]);
    expect(brief(await deploy([b], { prune: true }))).toEqual(["delete a", "no-op b"]);
    expect(tilde.state.routines.size).toBe(1);
  });

  test("a stop outlasts the file's removal and return", async () => {
    const { tilde, deploy } = await deployed(a, b);
    tilde.edit("a", setTrigger({ enabled: false }));
    await deploy([b]);
    expect(brief(await deploy([a, b]))).toEqual(["retain a !", "no-op b"]);
  });

  test("not owned: retained and never touched, and an enabled copy is pointed out", async () => {
    const { tilde, deploy } = await deployed(a);
    const { instruction, metadata } = tilde.routine("a");
    const [plain, copy] = [tilde.add({}), tilde.add({ name: "a (copy)", instruction, metadata })];
    const { actions } = await deploy([a], { prune: true });
    expect(actions).toContainEqual({ action: "retain", id: plain.id, reason: "not ours" });
    expect(actions).toContainEqual({
      action: "retain",
      id: copy.id,
      reason: expect.stringContaining("enabled copy of a"),
      warning: true,
    });
    expect(tilde.writes).toEqual([]);
  });

  test("an empty manifest is refused only if it would stop owned routines", async () => {
    const { tilde, deploy } = await deployed(a);
    tilde.add({});
    for (const prune of [false, true])
      await expect(deploy([], { prune })).rejects.toMatchObject({ code: "manifest-empty" });
    expect(tilde.writes).toEqual([]);
    expect(brief(await deploy([], { allowEmpty: true }))).toEqual(["update a enabled", "retain"]);
    expect((await deploy([])).ok).toBe(true);
  });

  test("an unknown agent or a failed page is refused before any write", async () => {
    const { tilde, deploy } = await deployed(...Array.from({ length: 101 }, (_, index) => ({ slug: `r${index}` })));
    await expect(deploy([a], {}, { agentId: "nobody" })).rejects.toMatchObject({ code: "agent-unknown" });
    tilde.failNext("automations-list", undefined, ...Array(9).fill({ status: 500 }));
    await expect(deploy([a])).rejects.toMatchObject({ code: "tilde-unavailable" });
    expect(tilde.writes).toEqual([]);
  });

  test("a rename stops the old name first, and waits if it cannot", async () => {
    const { tilde, deploy } = await deployed(a);
    const { id } = tilde.routine("a");
    const renamed = [{ ...a, slug: "0-renamed" }, b];
    tilde.intercept = ({ method, routineId }) => (method === "PUT" && routineId === id ? { status: 500 } : undefined);
    expect(brief(await deploy(renamed))).toEqual(["update a enabled !", "create 0-renamed !", "create b"]);
    let oldWasOn = true;
    tilde.intercept = ({ body }) => {
      if (body?.name === "0-renamed") oldWasOn = tilde.routine("a").enabled;
    };
    expect([(await deploy(renamed)).ok, oldWasOn]).toEqual([true, false]);
  });

  test("a routine that a run keeps from being deleted is switched off instead", async () => {
    const { tilde, deploy } = await deployed(a, b);
    tilde.state.leased.add(tilde.routine("a").id);
    expect((await deploy([b], { prune: true })).actions[0].error).toContain("switched off");
    expect(tilde.routine("a").enabled).toBe(false);
    tilde.state.leased.clear();
    expect((await deploy([b], { prune: true })).ok).toBe(true);
  });

  test("a next run on the wrong day switches the routine off, until --resume finds it right", async () => {
    const { tilde, deploy } = await deployed(a);
    tilde.state.scheduleErrorMs = -86_400_000;
    tilde.edit("a", () => {});
    const { actions } = await deploy([a, b]);
    expect(actions.map(({ error }) => error)).toEqual(
      Array(2).fill(expect.stringContaining("Sun 2027-01-03 09:00 UTC")),
    );
    tilde.failNext("automations-put", undefined, "lose-reply");
    expect(brief(await deploy([a], { resume: true }))).toEqual(["update a enabled !", "retain b"]);
    tilde.state.scheduleErrorMs = 0;
    expect(brief(await deploy([a, b]))).toEqual(["retain a !", "retain b !"]);
    expect([tilde.routine("a").enabled, tilde.routine("b").enabled]).toEqual([false, false]);
    expect((await deploy([a, b], { resume: true })).ok).toBe(true);
  });

  test("a lost reply is read back, not written twice", async () => {
    const { tilde, deploy } = await deployed();
    tilde.failNext("automations-put", "lose-reply");
    expect([(await deploy([a])).ok, tilde.writes.length]).toEqual([true, 1]);
    tilde.failNext("automations-delete", "lose-reply");
    expect((await deploy([b], { prune: true })).ok).toBe(true);
  });

  test("429, 5xx, a dropped connection and a hang are retried", async () => {
    const { tilde, deploy } = await deployed();
    tilde.failNext(
      "automations-put",
      { status: 429, headers: { "retry-after": "0.01" } },
      { status: 502, body: "<html>" },
      "drop",
      "hang",
    );
    expect((await deploy([a], { timing: { backoffMs: 0, timeoutMs: 1000 } })).ok).toBe(true);
    expect(tilde.writes).toHaveLength(5);
  });

  test("two deploys at once leave one of each routine", async () => {
    const { tilde, deploy } = await deployed(a);
    const next = [{ slug: "a" }, b];
    expect((await Promise.all([deploy(next), deploy(next)])).map(({ ok }) => ok)).toEqual([true, true]);
    expect(tilde.state.routines.size).toBe(2);
  });
});

test("one refusal does not stop the others, and shows Tilde's reason", async () => {
  const tilde = await startTilde({ switches: { instructionBytes: 200 } });
  const { actions } = await deployTo(tilde, manifestOf([{ slug: "a", prompt: "Go. ".repeat(99).trim() }, b]));
  expect(actions.map(({ error }) => error)).toEqual([
    "Asked to save the routine, Tilde answered HTTP 400: At most 200 bytes fit",
    undefined,
  ]);
  expect(tilde.writes).toHaveLength(2);
});

test("a write that Tilde stores otherwise is an error, not a loop", async () => {
  const tilde = await startTilde();
  tilde.intercept = ({ body }) => {
    if (body) body.instruction = body.instruction.slice(0, 10);
  };
  expect((await deployTo(tilde, manifestOf([a]))).actions[0].error).toContain("stored something else (prompt)");
  expect(tilde.writes).toHaveLength(1);
});

test("in an outage, a long deploy gives up early", async () => {
  const tilde = await startTilde();
  tilde.intercept = ({ routineId }) => (routineId ? { status: 503 } : undefined);
  const { actions } = await deployTo(
    tilde,
    manifestOf(Array.from({ length: 300 }, (_, index) => ({ slug: `r${index}` }))),
  );
  expect(actions.at(-1).error).toContain("stopped answering");
  expect(tilde.writes.length).toBeLessThan(100);
});

test("two teams get different ids for one manifest", async () => {
  const tilde = await startTilde();
  for (const teamId of ["staging", "production"])
    expect((await deployTo(tilde, manifestOf([a]), { tilde: { ...tilde.access, teamId } })).ok).toBe(true);
  expect(tilde.state.routines.size).toBe(2);
});

test("no plan, result or error holds a prompt or a key, even when Tilde echoes the request", async () => {
  const tilde = await startTilde();
  const echo = ({ body, headers }) => ({
    status: 400,
    body: { name: "Bad", message: JSON.stringify(body ?? headers["x-api-key"]).replace(/.*(instruction)/, "$1") },
  });
  const plan = await planRoutines(manifestOf([a]), reach(tilde));
  tilde.intercept = echo;
  const outputs = [
    plan,
    await applyPlan(plan),
    await planRoutines(manifestOf([a]), reach(tilde)).catch((error) => error),
  ];
  expect(outputs[1].actions[0].error).toContain("withheld");
  expect(inspect(outputs, { depth: null, showHidden: true })).not.toMatch(
    new RegExp(`purple|${ACCOUNT.apiKey.slice(4)}`),
  );
  await expect(applyPlan(JSON.parse(JSON.stringify(plan)))).rejects.toThrow("very object");
});

test.each([
  [`Cannot decode the row: ${a.prompt}`, "withheld"],
  ["The team is suspended", "The team is suspended"],
])("a list's error %j, which could quote a prompt that has left the source, gives %j", async (message, shown) => {
  const tilde = await startTilde();
  tilde.failNext("automations-list", { status: 400, body: { name: "Bad", message } });
  await expect(deployTo(tilde, manifestOf([b]))).rejects.toThrow(shown);
});

test("a wait too long to sit out is named", async () => {
  const tilde = await startTilde();
  tilde.failNext("automations-put", { status: 429, headers: { "retry-after": "90" } });
  expect((await deployTo(tilde, manifestOf([a]))).actions[0].error).toContain("a wait of 90 s");
});
