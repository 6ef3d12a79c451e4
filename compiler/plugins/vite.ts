import { relative, resolve, sep } from "node:path";
import type { Plugin, ResolvedConfig, ViteDevServer } from "vite";
import { type Compilation, Compiler } from "../compiler.js";
import { isError, type Report } from "../diagnostics/diagnostic.js";
import { formatReport } from "../diagnostics/format.js";
import { isInside, type RoutinesOptions } from "../settings.js";
import { watchRoutines } from "../watch.js";
import { PLUGIN_NAME } from "./output.js";
import { rollupHooks } from "./rollup-hooks.js";

export type { RoutinesOptions };

/** Checks the routines, and writes `routines.manifest.json` once, beside the first server bundle. */
export function routines(options: RoutinesOptions = {}): Plugin {
  let stopWatching: (() => void) | undefined;
  let writer: string | undefined;
  return {
    name: PLUGIN_NAME,
    sharedDuringBuild: true,

    applyToEnvironment(environment) {
      const config = environment.getTopLevelConfig();
      if (config.command !== "build") return true;
      const { consumer, build } = environment.config;
      const isPublic = consumer === "client";
      const check = (compilation: Compilation): Report[] => publicOutFile(compilation, config, isPublic);
      // An app may declare environments that it never builds, so each one checks, and the first server built writes.
      const hasServer = Object.values(config.environments).some((other) => other.consumer === "server");
      const writes = (): boolean => {
        if (!isPublic) writer ??= environment.name;
        return !config.builder || !hasServer || writer === environment.name;
      };
      return rollupHooks(options, {
        cwd: config.root,
        isPublic,
        outputs: [{ dir: build.outDir }],
        check,
        writes,
      }) as Plugin;
    },

    // The dev server has no output: it reports faults as the author saves.
    configureServer({ config: { root, logger, server } }: ViteDevServer) {
      stopWatching?.();
      if (server.watch === null) return;
      stopWatching = watchRoutines(new Compiler(options), root, ({ reports }) => {
        for (const report of reports) logger[isError(report) ? "error" : "warn"](formatReport(report));
      });
    },

    closeBundle() {
      stopWatching?.();
    },
  };
}

function publicOutFile(
  { settings: { root, outFile } }: Compilation,
  config: ResolvedConfig,
  isClient: boolean,
): Report[] {
  const clients =
    isClient || config.builder
      ? Object.values(config.environments).filter(({ consumer }) => consumer === "client")
      : [];
  const served = [config.publicDir, ...clients.map(({ build }) => resolve(config.root, build.outDir))];
  if (!outFile || !served.some((folder) => folder && isInside(folder, outFile))) return [];
  const message = "outFile is in a folder that browsers can fetch, and the manifest holds prompts.";
  const file = relative(root, outFile).replaceAll(sep, "/");
  return [
    {
      diagnostic: { severity: "error", code: "manifest-public", message, hint: "Set outFile to a private path.", file },
    },
  ];
}
