// Follows docs/openbot.md in a workspace that is laid out, bundled and deployed as OpenBot's is.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { CHAT_KIT } from "../../fixtures/testing/chat-kit.js";
import { runCli, startProcess, succeed } from "../../fixtures/testing/cli.js";
import { linkPackages } from "../../fixtures/testing/example.js";
import { followPage, readPage } from "../../fixtures/testing/manual.js";
import { PROGRAMS } from "../../fixtures/testing/programs.js";
import { markdownRoutine, tempFolder } from "../../fixtures/testing/project.js";
import { startRedis } from "../../fixtures/testing/redis.js";
import { startTilde } from "../../fixtures/testing/tilde.js";
import { typeErrors } from "../../fixtures/testing/typecheck.js";

const PAGE = "docs/openbot.md";
const [, flags, others] = /^pnpm add (-\w+) \S+\.tgz (.*)$/m.exec(readPage(PAGE));
const packages = `@openbot/agent-service-provider ${others}`;

const LIFECYCLE = `import { routines } from "./routines.js";
  interface Context { repositoryRoot: string; environment: NodeJS.ProcessEnv; dryRun: boolean; devMode: boolean; more: number }
  interface Participant { id: string; provider: {
    buildable: { check(context: Context): Promise<void>; build(context: Context): Promise<{ outputs?: Record<string, string> } | undefined> };
    deployable: { plan(context: Context): Promise<{ summary: string; steps?: string[] }>; deploy(context: Context): Promise<void> };
  } }
  const { buildable, deployable } = (routines satisfies Participant).provider;
  const context: Context = { repositoryRoot: "..", environment: JSON.parse(process.argv[2] ?? ""), dryRun: false, devMode: false, more: 1 };
  for (const step of [buildable.check, buildable.build, deployable.plan, deployable.deploy]) await step(context);`;

const SERVER = `import { createServer } from "node:http";
  import { buffer } from "node:stream/consumers";
  import agent from "./agent.mjs";
  const server = createServer(async (request, response) => {
    const init = { method: "POST", headers: request.headers, body: await buffer(request) };
    const reply = await agent(new Request("http://127.0.0.1/", init));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  }).listen(0, "127.0.0.1", () => console.log(String(server.address().port)));`;

async function workspace(tilde, installedAs) {
  const cwd = tempFolder({
    "package.json": JSON.stringify({
      name: "openbot",
      type: "module",
      [installedAs]: Object.fromEntries(packages.split(" ").map((name) => [name, "*"])),
    }),
    "pnpm-workspace.yaml": "packages: [cli, configuration]\n",
    "cli/package.json": '{ "name": "@openbot/cli", "type": "module", "bin": { "openbot": "index.js" } }',
    "cli/src/lifecycle.ts": LIFECYCLE,
    "configuration/package.json": '{ "name": "@openbot/configuration", "type": "module" }',
    "configuration/agent/subagents/researcher/agent.ts": "export default {};",
    "configuration/agent/routines/digest.md": markdownRoutine("0 9 * * *", "Write it.", "timezone: America/New_York"),
    "configuration/agent/chat.ts": CHAT_KIT,
  });
  linkPackages(cwd);
  const written = await followPage(PAGE, cwd, {});
  const build = `import { build } from "tsdown";
    await build({ config: false, entry: "configuration/agent/agent.ts", outDir: "function", logLevel: "error" });`;
  await succeed(process.execPath, ["--input-type=module", "-e", build], { cwd });
  // Outside the workspace, where no node_modules can be found.
  const deployed = tempFolder();
  cpSync(join(cwd, "function"), deployed, { recursive: true });
  writeFileSync(join(deployed, "server.mjs"), SERVER);
  const serve = (env) => {
    const running = startProcess(process.execPath, ["server.mjs"], { cwd: deployed, env: { ...tilde.env, ...env } });
    onTestFinished(() => running.child.kill());
    return running;
  };
  return { cwd, written, serve };
}

test("the agent loads with no node_modules, and runs a routine that the lifecycle deployed", async () => {
  const tilde = await startTilde();
  const { cwd, written, serve } = await workspace(tilde, flags.includes("D") ? "devDependencies" : "dependencies");
  expect(typeErrors(cwd, [...written, "cli/src/lifecycle.ts"], { types: ["node"] })).toEqual([]);
  await succeed(process.execPath, ["--import", "tsx", "src/lifecycle.ts", JSON.stringify(tilde.env)], {
    cwd: join(cwd, "cli"),
  });
  const stamps = [...tilde.state.routines.values()].map(({ metadata }) => metadata.openbot_routine);
  expect(stamps.map(({ installation, slug }) => `${installation} ${slug}`).sort()).toEqual([
    "openbot digest",
    "openbot standup",
  ]);

  const places = [
    { REDIS_URL: "" },
    ...(PROGRAMS["redis-server"] ? [{ VERCEL: "1", REDIS_URL: (await startRedis()).url }] : []),
  ];
  for (const env of places) {
    const { output } = serve(env);
    const port = await vi.waitFor(() => /^\d+(?=\n)/.exec(output.stdout)?.[0] ?? expect.fail(output.stderr), 30_000);
    tilde.agent.endpoint_url = `http://127.0.0.1:${port}/`;
    const { stdout } = await runCli(["run", "digest", "--follow", "--json"], { cwd: join(cwd, "cli"), env: tilde.env });
    expect(JSON.parse(stdout).status).toBe("completed");
  }
}, 180_000);

test("installed as a plain dependency, it builds and cannot load, as the page warns", async () => {
  const { serve } = await workspace(await startTilde(), "dependencies");
  expect((await serve({}).done).stderr).toContain("ERR_MODULE_NOT_FOUND");
}, 180_000);
