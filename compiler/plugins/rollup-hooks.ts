import { dirname, resolve } from "node:path";
import type { OutputOptions, Plugin } from "rollup";
import { type Compilation, Compiler } from "../compiler.js";
import { isError, type Report } from "../diagnostics/diagnostic.js";
import { formatReport } from "../diagnostics/format.js";
import { manifestBytes, removeManifest, writeManifestBytes } from "../emit/write.js";
import { MANIFEST_NAME, type RoutinesOptions } from "../settings.js";
import { type Bundle, destinationOf, failureText, PLUGIN_NAME, whyNotWritten } from "./output.js";
import { RebuildTrigger } from "./rebuild-trigger.js";

type Output = Pick<OutputOptions, "dir" | "file">;

/** What a bundler built on Rollup's hooks knows better than the hooks' own arguments. */
export interface Host {
  cwd?: string;
  isPublic?: boolean;
  /** Where the bundle will go, so that a build that fails early can still remove the last manifest. */
  outputs?: Output[];
  /** Where other builds of the same app put their manifest, which this one's failure keeps from being renewed. */
  siblings?: string[];
  /** False for a build that only checks, as another writes the manifest beside its bundle. Asked when a build starts. */
  writes?(): boolean;
  /** Problems that only the host can see. */
  check?(compilation: Compilation, destination: string): Report[];
}

export function rollupHooks(options: RoutinesOptions, host: Host = {}): Plugin {
  const compiler = new Compiler(options);
  let { cwd = process.cwd(), isPublic = false } = host;
  let defaultDir: string | undefined;
  let writes = true;
  let compilation: Compilation | undefined;
  let trigger: RebuildTrigger | undefined;
  /** Kept because a broken package.json no longer says where `outFile` was. */
  const written = new Set<string>();
  const outputs = new Map<string | undefined, Bundle>();

  const bundleOf = ({ dir, file }: Output): Bundle => {
    const relative = file ? dirname(file) : (dir ?? defaultDir);
    const bundle = { folder: relative === undefined ? undefined : resolve(cwd, relative), isPublic };
    outputs.set(bundle.folder, bundle);
    return bundle;
  };
  const removeAll = (): void => {
    const siblings = (host.siblings ?? []).map((folder) => ({ folder, isPublic: false }));
    for (const bundle of [{ folder: undefined, isPublic }, ...outputs.values(), ...siblings]) {
      const file = compilation && destinationOf(compilation, bundle);
      if (file) removeManifest(file);
    }
    for (const file of written) removeManifest(file);
  };

  return {
    name: PLUGIN_NAME,

    // Only here is a browser platform that the user chose told apart from Rolldown's default.
    options(given) {
      const input = given as { cwd?: string; platform?: string; output?: Output | Output[] };
      defaultDir = "rolldownVersion" in this.meta ? "dist" : undefined;
      cwd = host.cwd ?? input.cwd ?? process.cwd();
      isPublic = host.isPublic ?? input.platform === "browser";
      for (const output of host.outputs ?? [input.output ?? []].flat()) bundleOf(output);
    },

    outputOptions(output) {
      bundleOf(output);
    },

    async buildStart() {
      writes = host.writes?.() ?? true;
      compilation = await compiler.compile(cwd);
      writes ||= compilation.settings.outFile !== undefined;
      if (this.meta.watchMode) {
        trigger ??= new RebuildTrigger(compiler, cwd);
        trigger.building(compilation);
        this.addWatchFile(trigger.file);
        if (trigger.failure) this.error(failureText(trigger.failure));
      }
      for (const bundle of outputs.values()) {
        const file = writes && destinationOf(compilation, bundle);
        if (file) compilation.reports.push(...(host.check?.(compilation, file) ?? []));
      }
      for (const report of compilation.reports) if (!isError(report)) this.warn(formatReport(report));
    },

    closeWatcher() {
      trigger?.close();
      trigger = undefined;
    },

    buildEnd(error) {
      if (error) removeAll();
    },

    // Errors wait until here, because Rollup's API tells where the old manifest is only when it is asked to write.
    renderStart() {
      const errors = compilation?.reports.filter(isError) ?? [];
      if (errors.length === 0) return;
      removeAll();
      const message = `The routines did not compile.\n\n${errors.map((report) => formatReport(report)).join("\n\n")}\n`;
      // The stack would only point into this plugin.
      this.error(
        Object.assign(new Error(message), { stack: message, diagnostics: errors.map(({ diagnostic }) => diagnostic) }),
      );
    },

    renderError: removeAll,

    generateBundle(output, _bundle, isWrite) {
      const bundle = bundleOf(output);
      if (!compilation?.manifest || !writes) return;
      if (!isWrite && !isPublic)
        this.emitFile({ type: "asset", fileName: MANIFEST_NAME, source: manifestBytes(compilation.manifest) });
      else if (!destinationOf(compilation, bundle)) this.warn(whyNotWritten(bundle));
    },

    // Not an emitted asset, which the bundler would write in place and on every build.
    writeBundle(output) {
      const file = compilation && destinationOf(compilation, bundleOf(output));
      if (!file || !writes || !compilation?.manifest) return;
      writeManifestBytes(manifestBytes(compilation.manifest), file);
      written.add(file);
    },
  };
}
