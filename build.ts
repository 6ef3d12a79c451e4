// Builds dist/: bundled JavaScript, declarations, JSON Schemas and licence notices.
import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { toJsonSchema } from "@valibot/to-json-schema";
import { type BuildOptions, build } from "rolldown";
import { FrontMatterSchema } from "./compiler/validate/fields.js";
import { writeDeclarations } from "./fixtures/packaging/declarations.js";
import { dropUnused, lazyBuiltins } from "./fixtures/packaging/lean-imports.js";
import { licenceNotices } from "./fixtures/packaging/licences.js";
import { viewAssets } from "./fixtures/packaging/view-assets.js";
import { ManifestSchema } from "./runtime/model/manifest.js";

const RUNTIME = {
  routines: "runtime/define/define.ts",
  deploy: "runtime/entries/deploy.ts",
  endpoint: "runtime/entries/endpoint.ts",
  view: "runtime/view/index.ts",
};
const COMPILER = {
  compiler: "compiler/index.ts",
  esbuild: "compiler/plugins/esbuild.ts",
  rollup: "compiler/plugins/rollup.ts",
  vite: "compiler/plugins/vite.ts",
};
const PROGRAMS = {
  "parse-child": "compiler/read/typescript/parse-child.ts",
  cli: "bin/openbot.ts",
  "cli-routine": "bin/openbot-routine.ts",
};

// Libraries are bundled in, because importing their hundreds of files would take longer than a small build.
const common = {
  platform: "node",
  transform: { target: "node20.19" },
  // One copy of luxon, for cron-parser and for us.
  resolve: { mainFields: ["module", "main"], alias: { luxon: resolve("node_modules/luxon/src/luxon.js") } },
  external: [/^oxc-parser/, "#view-assets"],
} satisfies BuildOptions;
const output = { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", comments: { legal: false, jsdoc: false } };

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  // What users bundle into their own servers: readable, and with nothing that their bundler could trip on.
  build({ ...common, input: RUNTIME, output: { ...output, polyfillRequire: false } }),
  // What runs on every build: small and in few files, each of which costs half a millisecond to load.
  build({
    ...common,
    input: { ...COMPILER, ...PROGRAMS },
    plugins: [dropUnused, lazyBuiltins],
    output: {
      ...output,
      minify: true,
      codeSplitting: {
        groups: [
          {
            name: "base",
            test: /\0builtin:\w+:(?:fs|path|util)$|runtime[\\/]base[\\/](?:errors|text)\.ts|[\\/](?:output[\\/]report|diagnostics[\\/]diagnostic)\.ts/,
          },
          { name: "model", test: /runtime[\\/](?:model[\\/]manifest|cadence[\\/]parse)\.ts|bin[\\/]project\.ts/ },
          { name: "parse", test: /compiler[\\/]read[\\/]typescript[\\/]parse\.ts/ },
          {
            name: "compile",
            test: /compiler[\\/](?:compiler|watch|emit[\\/]write)\.ts|bin[\\/]commands[\\/]build\.ts/,
          },
        ],
      },
    },
  }),
]);
const bundled = bundles.flatMap((bundle) =>
  bundle.output.flatMap((file) => ("moduleIds" in file ? file.moduleIds : [])),
);
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licenceNotices(bundled));
writeFileSync("dist/view-assets.js", await viewAssets());
for (const [name, schema] of Object.entries({ manifest: ManifestSchema, "front-matter": FrontMatterSchema })) {
  writeFileSync(`dist/${name}.schema.json`, `${JSON.stringify(toJsonSchema(schema), null, 2)}\n`);
}
writeDeclarations({ ...RUNTIME, ...COMPILER });
