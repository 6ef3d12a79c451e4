import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import * as rolldown from "rolldown";
import * as rollup from "rollup";
import * as tsdown from "tsdown";
import * as vite from "vite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  AGENT_DIR,
  markdownRoutine,
  tempProject,
  typescriptRoutine,
  writeFiles,
} from "../../fixtures/testing/project.js";
import { compileRoutines } from "../index.js";
import { routines as esbuildPlugin } from "./esbuild.js";
import { routines as rollupPlugin } from "./rollup.js";
import { routines as vitePlugin } from "./vite.js";

const AGENT = {
  "routines/a.md": markdownRoutine(),
  "routines/deep/b.ts": typescriptRoutine('cron: "0 9 * * *", prompt: P', 'import { P } from "../../lib/p.js";'),
  "lib/p.ts": 'export const P = "One.";',
};
const project = (files = AGENT) => tempProject(files, { "main.js": "export const x = 1;", "index.html": "<p>Hi</p>" });
const manifestIn = (root, folder = "out") => join(root, folder, "routines.manifest.json");

const esbuildOptions = (root, options) => ({
  absWorkingDir: root,
  entryPoints: ["main.js"],
  outdir: "out",
  bundle: true,
  logLevel: "silent",
  plugins: [esbuildPlugin(options)],
});
// Rollup alone has no working folder of its own.
const rollupOptions = (root, options) => ({
  input: join(root, "main.js"),
  plugins: [rollupPlugin({ root, ...options })],
  output: { dir: join(root, "out") },
});
const rolldownOptions = (root, options) => ({
  cwd: root,
  input: "main.js",
  plugins: [rollupPlugin(options)],
  output: { dir: "out" },
});
const tsdownOptions = (root, options) => ({
  cwd: root,
  config: false,
  entry: "main.js",
  outDir: "out",
  clean: false,
  logLevel: "silent",
  plugins: [rollupPlugin(options)],
});
const viteOptions = (root, build = {}) => ({
  root,
  configFile: false,
  logLevel: "silent",
  plugins: [vitePlugin()],
  build: { ssr: "main.js", outDir: "out", emptyOutDir: false, ...build },
});
const twoSteps = async (start, { output, ...input }) => (await start(input)).write(output);

const BUILDS = {
  esbuild: (root, options) => esbuild.build(esbuildOptions(root, options)),
  rollup: (root, options) => twoSteps(rollup.rollup, rollupOptions(root, options)),
  rolldown: (root, options) => twoSteps(rolldown.rolldown, rolldownOptions(root, options)),
  tsdown: (root, options) => tsdown.build(tsdownOptions(root, options)),
  vite: (root, options) => vite.build({ ...viteOptions(root), plugins: [vitePlugin(options)] }),
};

describe.each(Object.entries(BUILDS))("%s", (name, build) => {
  test("writes the compiler's manifest, and on an error its diagnostics and no manifest", async () => {
    const root = project();
    await build(root);
    expect(readFileSync(manifestIn(root), "utf8")).toBe(
      `${JSON.stringify((await compileRoutines({ root })).manifest, null, 2)}\n`,
    );

    writeFiles(join(root, AGENT_DIR), { "routines/a.md": markdownRoutine("0 9 * *"), "routines/c.txt": "" });
    const error = await build(root).catch((thrown) => thrown);
    const { diagnostics } = await compileRoutines({ root });
    expect(diagnostics).toHaveLength(2);
    for (const { code, message, file } of diagnostics)
      for (const text of [code, message, file]) expect(error.message).toContain(text);
    expect(existsSync(manifestIn(root))).toBe(false);
  });

  test("builds the environment that its option names", async () => {
    const root = project({ "routines/a.md": markdownRoutine("0 9 * * *", "Post to {{vars.to}}.") });
    const routines = { environments: { staging: { to: "#bots" }, production: { to: "#ops" } }, environment: "staging" };
    writeFiles(root, { "package.json": JSON.stringify({ openbot: { routines } }) });
    await build(root, { environment: "production" });
    expect(JSON.parse(readFileSync(manifestIn(root)))).toMatchObject({
      environment: "production",
      routines: [{ prompt: "Post to #ops." }],
    });
    await expect(build(root, { environment: "prod" })).rejects.toThrow("environment-unknown");
  });

  test("leaves no manifest when the bundle fails", async () => {
    const root = project();
    // Rollup's two-step API fails before it says where it would have written, so there it takes the setting.
    const settings = { openbot: { routines: { outFile: "out/routines.manifest.json" } } };
    if (name === "rollup") writeFiles(root, { "package.json": JSON.stringify(settings) });
    await build(root);
    writeFiles(root, { "main.js": "export const = ;" });
    await expect(build(root)).rejects.toThrow();
    expect(existsSync(manifestIn(root))).toBe(false);
  });
});

const WARNING_BUILDS = {
  esbuild: async (root, options, warn) =>
    (await esbuild.build({ ...esbuildOptions(root), plugins: [esbuildPlugin(options)] })).warnings.map(({ text }) =>
      warn(text),
    ),
  rollup: (root, options, warn) =>
    twoSteps(rollup.rollup, {
      ...rollupOptions(root),
      plugins: [rollupPlugin({ root, ...options })],
      onLog: (_, log) => warn(log.message),
    }),
  rolldown: (root, options, warn) =>
    twoSteps(rolldown.rolldown, {
      ...rolldownOptions(root),
      plugins: [rollupPlugin(options)],
      onLog: (_, log) => warn(log.message),
    }),
  vite: (root, options, warn) =>
    vite.build({
      ...viteOptions(root),
      plugins: [vitePlugin(options)],
      customLogger: { ...vite.createLogger("silent"), warn },
    }),
};

test.each(Object.entries(WARNING_BUILDS))(
  "%s builds the environment of its option, and only shows a warning",
  async (_name, build) => {
    const root = project({ "routines/a.md": markdownRoutine("0 9 * * *", "Post in {{vars.channel}} on {{date}}.") });
    const environments = { staging: { channel: "#bots" }, live: { channel: "#ops" } };
    writeFiles(root, {
      "package.json": JSON.stringify({ openbot: { routines: { environments, environment: "staging" } } }),
    });
    const warnings = [];
    await build(root, { environment: "live" }, (text) => void warnings.push(text));
    expect(warnings).toEqual([expect.stringContaining("a template that nothing fills in")]);
    expect(JSON.parse(readFileSync(manifestIn(root))).routines[0].prompt).toBe("Post in #ops on {{date}}.");
  },
);

describe("esbuild", () => {
  test("with outfile and write: false, the manifest is an output file and in the metafile", async () => {
    const root = project();
    const { outputFiles, metafile } = await esbuild.build({
      ...esbuildOptions(root),
      outdir: undefined,
      outfile: "x/y.js",
      write: false,
      metafile: true,
    });
    expect(outputFiles.map(({ path }) => path)).toEqual([join(root, "x/y.js"), manifestIn(root, "x")]);
    expect(JSON.parse(outputFiles[1].text).routines).toHaveLength(2);
    expect(metafile.outputs["x/routines.manifest.json"].bytes).toBe(outputFiles[1].contents.length);
    expect(existsSync(join(root, "x"))).toBe(false);
  });

  test.each([
    ["a plain entry point", {}],
    ["named entry points", { entryPoints: { index: "./main.js" } }],
    ["a glob", { entryPoints: ["./*.js"] }],
    [
      "an earlier plugin that resolves it",
      {
        plugins: [
          {
            name: "first",
            setup: (build) =>
              build.onResolve({ filter: /./ }, ({ resolveDir }) => ({ path: join(resolveDir, "main.js") })),
          },
          esbuildPlugin(),
        ],
      },
    ],
  ])("with %s, it watches and has no warning", async (_name, options) => {
    const root = project();
    expect((await esbuild.build({ ...esbuildOptions(root), ...options, write: false })).warnings).toEqual([]);
    const context = await esbuild.context({ ...esbuildOptions(root), ...options });
    onTestFinished(() => context.dispose());
    await context.watch();
    await vi.waitFor(() => expect(existsSync(manifestIn(root))).toBe(true), { timeout: 15_000 });
    writeFiles(join(root, AGENT_DIR), { "routines/new.md": markdownRoutine() });
    await vi.waitFor(() => expect(readFileSync(manifestIn(root), "utf8")).toContain("new.md"), { timeout: 15_000 });
  });

  test("a message has its column in bytes, and no bundle is written", async () => {
    const root = project({ "routines/a.ts": typescriptRoutine('prompt: "é😀", cron: now()') });
    const { errors } = await esbuild.build(esbuildOptions(root)).catch((error) => error);
    const [{ detail, location, notes }] = errors;
    expect({ code: detail.code, ...location }).toMatchObject({
      code: "not-constant",
      file: `${AGENT_DIR}/routines/a.ts`,
      line: 2,
    });
    expect(
      Buffer.from(location.lineText)
        .subarray(location.column, location.column + location.length)
        .toString(),
    ).toBe("now()");
    expect(notes[0].text).toContain("never run");
    expect(existsSync(join(root, "out"))).toBe(false);
  });
});

describe("a browser build", () => {
  test("in esbuild and Rolldown writes only to an explicit outFile, and says so", async () => {
    const root = project();
    const { warnings } = await esbuild.build({ ...esbuildOptions(root), platform: "browser" });
    const onLog = vi.fn();
    await twoSteps(rolldown.rolldown, { ...rolldownOptions(root), platform: "browser", onLog });
    for (const text of [warnings[0].text, onLog.mock.calls[0][1].message])
      expect(text).toContain("no manifest was written");
    expect(readdirSync(join(root, "out"))).toEqual(["main.js"]);
    await esbuild.build({
      ...esbuildOptions(root),
      platform: "browser",
      plugins: [esbuildPlugin({ outFile: "private/routines.manifest.json" })],
    });
    expect(existsSync(manifestIn(root, "private"))).toBe(true);
  });

  test("in Vite never holds the manifest", async () => {
    const root = project();
    const client = (options) => vite.build({ ...viteOptions(root, { ssr: false }), plugins: [vitePlugin(options)] });
    await client();
    await expect(client({ outFile: "out/m.json" })).rejects.toThrow("manifest-public");
    await expect(client({ outFile: "public/m.json" })).rejects.toThrow("manifest-public");
    expect(readdirSync(join(root, "out"))).toEqual(["index.html"]);
    await client({ outFile: "private/routines.manifest.json" });
    expect(existsSync(manifestIn(root, "private"))).toBe(true);
  });
});

test("Vite writes one manifest for an app of several environments", async () => {
  const root = project();
  const server = (outDir) => ({
    consumer: "server",
    build: { outDir, rollupOptions: { input: join(root, "main.js") } },
  });
  const environments = {
    client: { build: { outDir: "out/client" } },
    ssr: server("out/ssr"),
    edge: server("out/edge"),
  };
  await (await vite.createBuilder({ ...viteOptions(root), build: {}, builder: {}, environments })).buildApp();
  expect(readdirSync(join(root, "out"), { recursive: true }).filter((name) => name.endsWith(".json"))).toEqual([
    "ssr/routines.manifest.json",
  ]);
});

describe("a Vite app with a client and a server", () => {
  async function build(root, outDir, { builder = {}, options } = {}) {
    const environments = { ssr: { build: { ssr: "main.js", outDir } } };
    const plugins = [vitePlugin(options)];
    await (await vite.createBuilder({ ...viteOptions(root), plugins, build: {}, builder, environments })).buildApp();
  }

  test("loses the server's manifest when the client fails first", async () => {
    const root = project();
    await build(root, "out");
    expect(existsSync(manifestIn(root))).toBe(true);
    writeFiles(join(root, AGENT_DIR), { "routines/a.md": markdownRoutine("0 99 * * *") });
    await expect(build(root, "out")).rejects.toThrow("cron-range");
    expect(existsSync(manifestIn(root))).toBe(false);
  });

  test("is refused if the server's folder is inside the client's", async () => {
    const root = project();
    await expect(build(root, "dist/server")).rejects.toThrow("manifest-public");
    expect(existsSync(manifestIn(root, "dist/server"))).toBe(false);
  });

  test("writes an explicit outFile though only the client is built", async () => {
    const root = project();
    const builder = { buildApp: async (app) => void (await app.build(app.environments.client)) };
    await build(root, "out", { builder, options: { outFile: "private/routines.manifest.json" } });
    expect(existsSync(manifestIn(root, "private"))).toBe(true);
  });
});

test("Vite's dev server reports a fault when it is saved", async () => {
  const root = project();
  const customLogger = { ...vite.createLogger("silent"), error: vi.fn() };
  const server = await vite.createServer({
    ...viteOptions(root),
    customLogger,
    server: { middlewareMode: true, ws: false },
  });
  onTestFinished(() => server.close());
  writeFiles(join(root, AGENT_DIR), { "routines/a.md": markdownRoutine("@daily") });
  await vi.waitFor(() => expect(customLogger.error).toHaveBeenCalledWith(expect.stringContaining("cron-macro")), {
    timeout: 10_000,
  });
  expect(existsSync(join(root, "out"))).toBe(false);
});

test("Rollup leaves no manifest when the bundle fails, given its output as a config file does", async () => {
  const root = project();
  await BUILDS.rollup(root);
  writeFiles(root, { "main.js": "export const = ;" });
  await expect(rollup.rollup(rollupOptions(root))).rejects.toThrow();
  expect(existsSync(manifestIn(root))).toBe(false);
});

test("Rollup's generate gives the manifest as an asset", async () => {
  const root = project();
  const { output } = await (await rollup.rollup(rollupOptions(root))).generate({});
  expect(output.map(({ fileName }) => fileName)).toEqual(["main.js", "routines.manifest.json"]);
  expect(existsSync(join(root, "out"))).toBe(false);
});

test("Vite checks and writes for an app that does not build its first server environment", async () => {
  const root = project();
  const worker = { consumer: "server", build: { outDir: "out", rollupOptions: { input: join(root, "main.js") } } };
  const builder = { buildApp: async (app) => void (await app.build(app.environments.worker)) };
  const build = async () =>
    (
      await vite.createBuilder({ ...viteOptions(root), build: {}, builder, environments: { ssr: {}, worker } })
    ).buildApp();
  await build();
  expect(existsSync(manifestIn(root))).toBe(true);
  writeFiles(join(root, AGENT_DIR), { "routines/a.md": markdownRoutine("0 99 * * *") });
  await expect(build()).rejects.toThrow("cron-range");
});

test("Rolldown writes the manifest to its default folder", async () => {
  const root = project();
  await rolldown.build({ ...rolldownOptions(root), output: {} });
  expect(existsSync(manifestIn(root, "dist"))).toBe(true);
});
