// Builds dist/: bundled JavaScript, JSON Schemas, licence notices and, unless --no-types is given, declarations.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { toJsonSchema } from "@valibot/to-json-schema";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { FrontMatterSchema } from "./compiler/validate/fields.js";
import { ManifestSchema } from "./runtime/model/manifest.js";

// Libraries are bundled in, because importing their hundreds of files would take longer than a small build.
const common = {
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  legalComments: "none",
  // One copy for cron-parser and for us.
  alias: { luxon: "./node_modules/luxon/src/luxon.js", "@secretlint/profiler": "./compiler/scan/no-profiler.ts" },
  external: ["oxc-parser", "#view-assets"],
  metafile: true,
} satisfies BuildOptions;

/** What users bundle into their own servers: readable, and with nothing that their bundler could trip on. */
const runtime = {
  ...common,
  entryPoints: {
    routines: "runtime/define.ts",
    deploy: "runtime/deploy.ts",
    endpoint: "runtime/endpoint/index.ts",
    view: "runtime/view/index.ts",
  },
} satisfies BuildOptions;

/** An `import` of a built-in loads all that it could export, such as Web Crypto, which adds 50 ms to a start. */
const lazyBuiltins: Plugin = {
  name: "lazy-builtins",
  setup(plugin) {
    plugin.onResolve({ filter: /^[\w:/]+$/ }, ({ path }) =>
      isBuiltin(path) ? { path: path.replace("node:", ""), namespace: "builtin" } : undefined,
    );
    plugin.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => {
      const load = `process.getBuiltinModule("node:${path}")`;
      // commander requires this one for a feature that we do not use.
      const lazy = `{ get fork() { return ${load}.fork; }, get spawn() { return ${load}.spawn; } }`;
      return { contents: `module.exports = ${path === "child_process" ? lazy : load};` };
    });
  },
};

/** What runs on every build: small, since its load time is most of a small build. */
const tools = {
  ...common,
  entryPoints: {
    compiler: "compiler/index.ts",
    esbuild: "compiler/plugins/esbuild.ts",
    rollup: "compiler/plugins/rollup.ts",
    vite: "compiler/plugins/vite.ts",
    "parse-child": "compiler/typescript/parse-child.ts",
    cli: "bin/openbot.ts",
    "cli-routine": "bin/openbot-routine.ts",
  },
  minify: true,
  plugins: [lazyBuiltins],
} satisfies BuildOptions;

/** The view's script and style as a module of two strings, so that a server that bundles the view needs no files. */
async function viewAssets(): Promise<string> {
  const entryPoints = ["runtime/view/client/main.ts", "runtime/view/client/style.css"];
  const { outputFiles } = await build({
    entryPoints,
    outdir: "dist",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    write: false,
  });
  const [script, style] = outputFiles.map(({ text }) => JSON.stringify(text));
  return `export const script = ${script};\nexport const style = ${style};\n`;
}

function licenceNotices(metafiles: Metafile[]): string {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)),
  );
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8").trim() : ""}\n`;
  });
  return `This package bundles these libraries.\n\n${notices.join(`\n${"-".repeat(80)}\n\n`)}`;
}

rmSync("dist", { recursive: true, force: true });
const results = await Promise.all([build(runtime), build(tools)]);
writeFileSync("dist/view-assets.js", await viewAssets());
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licenceNotices(results.map(({ metafile }) => metafile)));
for (const [name, schema] of Object.entries({ manifest: ManifestSchema, "front-matter": FrontMatterSchema })) {
  writeFileSync(`dist/${name}.schema.json`, `${JSON.stringify(toJsonSchema(schema), null, 2)}\n`);
}
if (!process.argv.includes("--no-types")) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
  const { compiler, esbuild, rollup, vite } = tools.entryPoints;
  for (const [name, source] of Object.entries({ ...runtime.entryPoints, compiler, esbuild, rollup, vite })) {
    writeFileSync(`dist/${name}.d.ts`, `export * from "./types/${source.replace(/ts$/, "js")}";\n`);
  }
}
