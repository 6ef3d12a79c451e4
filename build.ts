// Builds dist/: JavaScript, JSON Schemas and licence notices. Declarations take longer than all that: add --types.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as esbuild from "esbuild";
import { build, type OutputOptions } from "rolldown";
import { FrontMatterSchema } from "./compiler/validate/fields.js";
import { ManifestSchema } from "./runtime/model/manifest.js";

// An entry is a line here, and a line in package.json's "exports".

/** These run in users' servers. They import their libraries, so that audits and updates reach those. */
const SERVER = {
  routines: "runtime/define/define.ts",
  deploy: "runtime/entries/deploy.ts",
  endpoint: "runtime/entries/endpoint.ts",
  view: "runtime/view/index.ts",
};
/** These hold the compiler. Their libraries are bundled, as importing hundreds of files takes longer than a build. */
const TOOLS = {
  compiler: "compiler/index.ts",
  esbuild: "compiler/plugins/esbuild.ts",
  rollup: "compiler/plugins/rollup.ts",
  vite: "compiler/plugins/vite.ts",
  testing: "bin/tools/testing.ts",
  openbot: "bin/tools/openbot.ts",
};
/** Bundled as CommonJS, because an ES module's import of a built-in loads all that the built-in could export. */
const PROGRAMS = {
  cli: "bin/openbot.ts",
  "cli-routine": "bin/openbot-routine.ts",
  "second-thread": "compiler/second-thread/main.ts",
  "parse-child": "compiler/read/typescript/parse-child.ts",
};

const withTypes = process.argv.includes("--types");
const node = { platform: "node", transform: { target: "node20.19" } } as const;
const isPackage = (id: string, importer?: string): boolean =>
  Boolean(importer) && !id.startsWith(".") && !isAbsolute(id);
const bundled = { ...node, external: ["oxc-parser", "#view-assets"] };
const output = (extension: string): OutputOptions => ({
  dir: "dist",
  entryFileNames: `[name].${extension}`,
  chunkFileNames: `chunks/[name]-[hash].${extension}`,
  comments: { legal: false, jsdoc: false },
});

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) {
  if (withTypes || !/^types$|\.d\.ts$/.test(name)) rmSync(`dist/${name}`, { recursive: true });
}
const [viewFiles, ...bundles] = await Promise.all([
  buildViewAssets(),
  build({ ...bundled, input: TOOLS, output: { ...output("js"), minify: true } }),
  build({ ...bundled, input: PROGRAMS, output: { ...output("cjs"), format: "cjs", minify: true } }),
  build({ ...node, input: SERVER, external: isPackage, output: { ...output("js"), polyfillRequire: false } }),
]);
const chunks = bundles.flatMap((bundle) => bundle.output);
writeLicences([...viewFiles, ...chunks.flatMap((file) => ("moduleIds" in file ? file.moduleIds : []))]);
for (const [name, schema] of Object.entries({ manifest: ManifestSchema, "front-matter": FrontMatterSchema })) {
  writeFileSync(`dist/${name}.schema.json`, `${JSON.stringify(toJsonSchema(schema), null, 2)}\n`);
}
if (withTypes) await writeDeclarations({ ...SERVER, ...TOOLS });

/** The view's script and style as two strings, so that a server that bundles the view needs no files. */
async function buildViewAssets(): Promise<string[]> {
  const { outputFiles, metafile } = await esbuild.build({
    entryPoints: ["./runtime/view/client/main", "./runtime/view/client/style.css"],
    outdir: "dist",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    write: false,
    metafile: true,
  });
  const [script, style] = outputFiles.map(({ text }) => JSON.stringify(text));
  writeFileSync("dist/view-assets.js", `export const script = ${script};\nexport const style = ${style};\n`);
  return Object.keys(metafile.inputs).map((path) => resolve(path));
}

function writeLicences(bundledFiles: string[]): void {
  const folders = new Set(
    bundledFiles.flatMap((path) => /^[^\0].*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(path) ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8").trim() : ""}\n`;
  });
  const protos = readFileSync("runtime/tilde/connect/proto/LICENSE", "utf8").trim();
  notices.push(`Part of the contract of trytilde/tilde 5.10.0, as a generated client (Apache-2.0)\n\n${protos}\n`);
  const text = `This package bundles these libraries.\n\n${notices.join(`\n${"-".repeat(80)}\n\n`)}`;
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", text);
}

/** Writes `dist/<name>.d.ts` for each entry, and under `dist/types` the declarations that those lead to. */
async function writeDeclarations(entries: Record<string, string>): Promise<void> {
  const { default: ts } = await import("typescript");
  const { options, fileNames } = ts.parseJsonConfigFileContent(
    ts.readConfigFile("tsconfig.json", ts.sys.readFile).config,
    ts.sys,
    resolve(),
    { noEmit: false, declaration: true, emitDeclarationOnly: true, rootDir: resolve(), outDir: resolve("dist/types") },
  );
  const program = ts.createProgram(
    [...Object.values(entries), ...fileNames.filter((name) => name.endsWith(".d.ts"))],
    options,
  );
  // A set's loop also visits what is added to it.
  const needed = new Set(Object.values(entries).map((file) => resolve(file)));
  for (const file of needed) {
    const { diagnostics } = program.emit(program.getSourceFile(file), (path, text) => {
      ts.sys.writeFile(path, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith(".")) needed.add(resolve(dirname(file), fileName.replace(/js$/, "ts")));
      }
    });
    if (diagnostics[0])
      throw new Error(`${file}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n")}`);
  }
  for (const [name, file] of Object.entries(entries)) {
    ts.sys.writeFile(`dist/${name}.d.ts`, `export * from "./types/${file.replace(/ts$/, "js")}";\n`);
  }
}
