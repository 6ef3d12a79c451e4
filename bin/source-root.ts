import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { resolveSettings } from "../compiler/settings.js";
import type { Manifest } from "../runtime/model/manifest.js";
import type { CommonFlags } from "./usage/command.js";

/** The project that a manifest's file was built from, if it is here: around that file, or around the working folder. */
export function sourceRoot({ agentDir }: Manifest, file: string, flags: CommonFlags): string | undefined {
  const roots =
    flags.root === undefined
      ? [dirname(resolve(file)), "."].map((cwd) => resolveSettings({ agentDir }, cwd).settings.root)
      : [flags.root];
  return roots.find((folder) => existsSync(resolve(folder, agentDir)));
}
