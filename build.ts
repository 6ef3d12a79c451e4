// Builds dist/: bundled JavaScript, and (unless --no-types) declarations.
import { existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

const entryPoints: Record<string, string> = {
  routines: "runtime/define.ts",
  deploy: "runtime/deploy.ts",
  endpoint: "runtime/endpoint/index.ts",
  view: "runtime/view/index.ts",
  compiler: "compiler/index.ts",
  esbuild: "compiler/plugins/esbuild.ts",
  cli: "bin/openbot.ts",
  "cli-routine": "bin/openbot-routine.ts",
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, file]) => existsSync(file))),
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  external: ["oxc-parser"],
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
});
