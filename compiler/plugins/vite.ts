import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { Plugin, ResolvedBuildOptions, ResolvedConfig, ViteDevServer } from "vite";
import { type Compilation, Compiler } from "../compiler.js";
import { isError, type Report } from "../diagnostics/diagnostic.js";
import { formatReport } from "../diagnostics/format.js";
import { isInside, type RoutinesOptions } from "../settings.js";
import { watchRoutines } from "../watch.js";
import { failureText, PLUGIN_NAME } from "./output.js";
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
      const check = (compilation: Compilation, file: string): Report[] =>
        refusePublic(compilation, file, servedFolders(config, isPublic));
      // An app may declare environments that it never builds, so each one checks, and the first server built writes.
      const servers = config.builder
        ? Object.values(config.environments).filter((other) => other.consumer === "server")
        : [];
      const writes = (): boolean => {
        if (!isPublic) writer ??= environment.name;
        return servers.length === 0 || writer === environment.name;
      };
      return rollupHooks(options, {
        cwd: config.root,
        isPublic,
        outputs: [{ dir: build.outDir }],
        siblings: servers.map((server) => resolve(config.root, server.build.outDir)),
        check,
        writes,
      }) as Plugin;
    },

    // The dev server has no output: it reports faults as the author saves.
    configureServer({ config: { root, logger, server } }: ViteDevServer) {
      stopWatching?.();
      if (server.watch === null) return;
      stopWatching = watchRoutines(new Compiler(options), root, {
        onResult({ reports }) {
          for (const report of reports) logger[isError(report) ? "error" : "warn"](formatReport(report));
        },
        onFailure: (error) => logger.error(failureText(error)),
      });
    },

    closeBundle() {
      stopWatching?.();
    },
  };
}

/** Every app declares a client, so one that is not being built counts only if it has something to build. */
function servedFolders({ root, publicDir, builder, environments }: ResolvedConfig, isClient: boolean): string[] {
  const hasEntry = (build: ResolvedBuildOptions): boolean =>
    Boolean(build.rollupOptions.input || build.lib) || existsSync(resolve(root, "index.html"));
  const clients = Object.values(environments).filter(
    ({ consumer, build }) => consumer === "client" && (isClient || (builder && hasEntry(build))),
  );
  return [publicDir, ...clients.map(({ build }) => resolve(root, build.outDir))].filter(Boolean);
}

function refusePublic({ settings: { root } }: Compilation, destination: string, served: string[]): Report[] {
  if (!served.some((folder) => isInside(folder, destination))) return [];
  const message = "The manifest holds prompts, and would be written to a folder that browsers can fetch.";
  const file = relative(root, destination).replaceAll(sep, "/");
  return [
    {
      diagnostic: { severity: "error", code: "manifest-public", message, hint: "Set outFile to a private path.", file },
    },
  ];
}
