import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../../fixtures/testing/project.js";
import { startTilde } from "../../fixtures/testing/tilde.js";
import { routinesParticipant } from "./openbot.js";

async function start(options, prompt = "Count the purple elephants.") {
  const [tilde, root] = [await startTilde(), tempProject({ "routines/a.md": markdownRoutine(undefined, prompt) })];
  const { buildable, deployable } = routinesParticipant(options).provider;
  const context = { repositoryRoot: root, environment: tilde.env, dryRun: false, devMode: false };
  return { tilde, context, ...buildable, ...deployable, edit: (files) => writeFiles(join(root, AGENT_DIR), files) };
}

test("a first deploy plans before the agent is registered, and then deploys with the context's variables", async () => {
  const { tilde, context, check, build, plan, deploy } = await start();
  const { agent } = tilde;
  tilde.state.agents.clear();
  await check(context);
  expect(await build(context)).toEqual({ outputs: { "routines.digest": expect.stringMatching(/^sha256:/) } });
  expect(await plan(context)).toEqual({
    summary: "Create 1 routine, once the agent is registered.",
    steps: ["create a"],
  });
  await deploy({ ...context, dryRun: true });
  await expect(deploy(context)).rejects.toMatchObject({ code: "agent-unknown" });
  tilde.state.agents.set("factory", agent);
  expect((await plan(context)).steps).toEqual(["create a; At 09:00, Monday through Friday (UTC)"]);
  await deploy(context);
  expect([tilde.routine("a").enabled, (await plan(context)).steps]).toEqual([true, []]);
});

test.each(["dryRun", "devMode"])("%s writes nothing", async (mode) => {
  const { tilde, context, plan, deploy } = await start();
  await plan({ ...context, [mode]: true });
  await deploy({ ...context, [mode]: true });
  expect(tilde.writes).toEqual([]);
});

test("an edit between two deploys is seen, a warning is printed and an error fails the check", async () => {
  const { tilde, context, check, deploy, edit } = await start();
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  await deploy(context);
  edit({ "routines/a.md": markdownRoutine("* */4 * * *", "New.") });
  await check(context);
  await deploy(context);
  expect([tilde.routine("a").instruction, warn.mock.calls.join()]).toEqual([
    expect.stringMatching(/^New\./),
    expect.stringContaining("warning["),
  ]);
  edit({ "routines/a.md": markdownRoutine("0 0 9 * * 1") });
  await expect(check(context)).rejects.toThrow(/cron-field-count[\s\S]*routines\/a\.md:2/);
});

test("a routine that fails, or a refusal, fails the deploy and says what to pass", async () => {
  const { tilde, context, plan, deploy } = await start();
  await deploy(context);
  tilde.edit("a", (routine) => Object.assign(routine, { enabled: false }));
  await expect(deploy(context)).rejects.toThrow(/a: It was switched off in Tilde[\s\S]*routinesParticipant/);
  tilde.edit("a", ({ metadata }) => Object.assign(metadata.openbot_routine, { installation: "fork" }));
  expect((await plan(context)).summary).toContain("will be refused");
  await expect(deploy(context)).rejects.toMatchObject({ code: "installation-conflict" });
  await routinesParticipant({ adopt: true, resume: true }).provider.deployable.deploy(context);
  expect(tilde.routine("a").enabled).toBe(true);
});

test("a project with environments must name one", async () => {
  const environments = { staging: { channel: "#bots" }, production: { channel: "#ops" } };
  const { tilde, context, check } = await start({ environments }, "Post to {{vars.channel}}.");
  await expect(check(context)).rejects.toThrow(/environment/);
  await routinesParticipant({ environments, environment: "production" }).provider.deployable.deploy(context);
  expect(tilde.routine("a").instruction).toContain("Post to #ops.");
});

test("root is read from the repository's root, since OpenBot's scripts run in a folder below it", async () => {
  const { context } = await start();
  const { build } = routinesParticipant({ root: basename(context.repositoryRoot) }).provider.buildable;
  const built = await build({ ...context, repositoryRoot: dirname(context.repositoryRoot) });
  expect(built).toEqual(await routinesParticipant().provider.buildable.build(context));
});
