import { dirname, parse, relative, resolve, sep } from "node:path";
import type { BuildOptions, BuildResult, PartialMessage, Plugin } from "esbuild";
import { RoutineError } from "../../runtime/base/errors.js";
import { type Compilation, Compiler } from "../compiler.js";
import { isError, type Report } from "../diagnostics/diagnostic.js";
import { manifestBytes, removeManifest, writeManifestBytes } from "../emit/write.js";
import type { RoutinesOptions } from "../settings.js";
import { type Bundle, destinationOf, PLUGIN_NAME, whyNotWritten } from "./output.js";
import { SecondLook } from "./second-look.js";

export type { RoutinesOptions };

/** Checks the project's routines with every build, and writes `routines.manifest.json` beside the bundle. */
export function routines(options: RoutinesOptions = {}): Plugin {
  return {
    name: PLUGIN_NAME,
    setup(build) {
      const { initialOptions } = build;
      const cwd = initialOptions.absWorkingDir ?? process.cwd();
      const compiler = new Compiler(options);
      let compilation: Compilation | undefined;
      let watching = false;
      /** Kept because a broken package.json no longer says where `outFile` was. */
      let lastFile: string | undefined;
      const secondLook = new SecondLook();
      build.onDispose(() => secondLook.cancel());

      // Errors from here stop esbuild before it writes a bundle.
      build.onStart(async () => {
        secondLook.cancel();
        [compilation, watching] = [undefined, false];
        compilation = await compiler.compile(cwd);
        const { reports, settings } = compilation;
        const messages = (some: Report[]): PartialMessage[] =>
          some.map((report) => toMessage(report, settings.root, cwd));
        return {
          errors: messages(reports.filter(isError)),
          warnings: messages(reports.filter((report) => !isError(report))),
        };
      });

      // Only these two hooks can name paths to watch. An earlier plugin may take the entry point from either.
      const watchPaths = (): { watchFiles: string[]; watchDirs: string[] } | undefined => {
        if (watching || !compilation) return undefined;
        watching = true;
        return {
          watchFiles: [...compilation.watched.files, secondLook.file],
          watchDirs: [...compilation.watched.folders],
        };
      };
      const filter = entryFilter(initialOptions);
      build.onResolve({ filter }, async ({ path, kind, resolveDir, pluginData }) => {
        const paths = kind === "entry-point" ? watchPaths() : undefined;
        if (!paths) return undefined;
        // esbuild warns of watch paths in an answer that resolves nothing.
        const resolved = await build.resolve(path, { kind, resolveDir, pluginData });
        return resolved.path ? { ...resolved, ...paths } : undefined;
      });
      build.onLoad({ filter }, watchPaths);

      build.onEnd((result) => {
        if (!compilation) return undefined;
        secondLook.after(compilation, compiler, cwd);
        const bundle = bundleOf(initialOptions, cwd);
        const file = destinationOf(compilation, bundle);
        const manifest = result.errors.length === 0 ? compilation.manifest : undefined;
        try {
          if (manifest) {
            if (!file) return { warnings: [{ text: whyNotWritten(bundle) }] };
            emit(result, file, manifestBytes(manifest), manifest.digest, cwd);
            lastFile = file;
          } else if (initialOptions.write !== false) {
            for (const stale of [file, lastFile]) if (stale) removeManifest(stale);
          }
          return undefined;
        } catch (error) {
          if (!(error instanceof RoutineError)) throw error;
          return { errors: [{ text: `${error.message} [${error.code}]`, notes: [{ text: error.hint }] }] };
        }
      });
    },
  };
}

function bundleOf({ outdir, outfile, platform }: BuildOptions, cwd: string): Bundle {
  const folder = outdir ?? (outfile && dirname(outfile));
  return { folder: folder === undefined ? undefined : resolve(cwd, folder), isPublic: platform === "browser" };
}

function emit({ outputFiles, metafile }: BuildResult, path: string, contents: Buffer, hash: string, cwd: string): void {
  if (outputFiles) {
    outputFiles.push({
      path,
      contents,
      hash,
      get text(): string {
        return contents.toString();
      },
    });
  } else writeManifestBytes(contents, path);
  if (metafile) metafile.outputs[fromCwd(cwd, path)] = { bytes: contents.length, inputs: {}, imports: [], exports: [] };
}

/** Every path that matches costs a call from esbuild's process, so match little more than the entry points. */
function entryFilter({ entryPoints = [] }: BuildOptions): RegExp {
  const paths = Object.values(entryPoints).map((entry) => (typeof entry === "string" ? entry : entry.in));
  if (paths.length === 0 || paths.some((path) => path.includes("*"))) return /./;
  return new RegExp(paths.map((path) => parse(path).name.replace(/\W+/g, ".+")).join("|"));
}

function toMessage({ diagnostic, frame }: Report, root: string, cwd: string): PartialMessage {
  const { code, message, hint, file, line, column = 1 } = diagnostic;
  // esbuild counts bytes, from 0.
  const bytes = (length: number): number => (frame ? Buffer.byteLength(frame.text.slice(0, length)) : length);
  const start = bytes(column - 1);
  return {
    text: `${message} [${code}]`,
    location: {
      file: fromCwd(cwd, resolve(root, file)),
      ...(line && { line, column: start }),
      ...(frame && { lineText: frame.text, length: bytes(column - 1 + frame.length) - start }),
    },
    notes: hint ? [{ text: hint }] : [],
    detail: diagnostic,
  };
}

function fromCwd(cwd: string, path: string): string {
  return relative(cwd, path).replaceAll(sep, "/");
}
