import { existsSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { didYouMean } from "../runtime/base/text.js";
import { DEFAULT_AGENT_ID, type ManifestSettings } from "../runtime/model/manifest.js";
import type { Problem } from "./diagnostics/problem.js";
import { type Environments, environmentsFault } from "./environments.js";

/** Each overrides the setting of the same name under `"openbot": { "routines": … }` in package.json. */
export interface RoutinesOptions {
  /** The project root. Default: found by going up from the working folder. */
  root?: string | undefined;
  /** The primary agent's folder, from the root. Default: `configuration/agent`. */
  agentDir?: string | undefined;
  /** The agent's id in Tilde. Default: `factory`. */
  agentId?: string | undefined;
  /** Who owns the remote routines. Default: the package's `name`, else `default`. */
  installation?: string | undefined;
  /** Where the manifest goes, from the root. Default: `routines.manifest.json` beside the bundle. */
  outFile?: string | undefined;
  /** For each environment, the values that `{{vars.name}}` stands for in prompts. */
  environments?: Environments | undefined;
  /** Which of the `environments` to build. */
  environment?: string | undefined;
}

export interface Settings extends ManifestSettings {
  root: string;
  /** Absolute, and present only if the user chose it. */
  outFile: string | undefined;
  environments?: Environments | undefined;
}

export const MANIFEST_NAME = "routines.manifest.json";

const DEFAULT_AGENT_DIR = "configuration/agent";
const TEXTS = ["agentDir", "agentId", "installation", "outFile", "environment"] as const;
const NAMES = [...TEXTS, "environments"];

interface Package {
  name?: unknown;
  openbot?: { routines?: unknown };
  unreadable?: true;
}

/** Where there are problems, the settings hold defaults in place of the wrong values. */
export function resolveSettings(options: RoutinesOptions, cwd: string): { settings: Settings; problems: Problem[] } {
  const problems: Problem[] = [];
  const reject = (message: string, hint: string): undefined => {
    problems.push({ code: "settings-invalid", message, hint, at: "package.json" });
  };
  const root = options.root === undefined ? findRoot(resolve(cwd), options.agentDir) : resolve(cwd, options.root);
  const { name, openbot, unreadable } = readPackage(root) ?? {};
  if (unreadable) reject("package.json cannot be read as JSON.", "Mend it: it holds the settings.");
  let stored = (openbot?.routines ?? {}) as Record<string, unknown>;
  if (typeof stored !== "object" || Array.isArray(stored)) {
    stored = reject('"openbot.routines" is not an object.', `Its keys are ${NAMES.join(", ")}.`) ?? {};
  }
  for (const key of [...Object.keys(stored), ...Object.keys(options).filter((key) => key !== "root")]) {
    if (!NAMES.includes(key))
      reject(`"${key}" is not a setting.`, `${didYouMean(key, NAMES)}The settings are ${NAMES.join(", ")}.`);
  }
  const [agentDir = DEFAULT_AGENT_DIR, agentId = DEFAULT_AGENT_ID, installation, outFile, environment] = TEXTS.map(
    (key) => {
      const value = options[key] ?? stored[key];
      if (value === undefined || isPlainText(value)) return value;
      return reject(
        `The setting ${key} must be one line of text.`,
        "Give it a value with no blanks around it, or leave it out.",
      );
    },
  );
  const environments = options.environments ?? stored.environments;
  const fault = environments === undefined ? undefined : environmentsFault(environments);
  const settings: Settings = {
    root,
    agentDir: relative(root, resolve(root, agentDir.replaceAll("\\", "/"))).replaceAll(sep, "/") || ".",
    agentId,
    installation: installation ?? (isPlainText(name) ? name : "default"),
    outFile: outFile === undefined ? undefined : resolve(root, outFile),
    environments: fault ? reject(...fault) : (environments as Environments | undefined),
    environment,
  };
  if (settings.agentDir.split("/").slice(0, -1).includes("subagents")) {
    reject(
      `agentDir is ${settings.agentDir}, which is under subagents/.`,
      "Only the primary agent has routines. Name its folder.",
    );
  }
  if (outFile && /[\\/]$/.test(outFile)) {
    settings.outFile = reject("outFile names a folder.", `Name the file, as in "${outFile}${MANIFEST_NAME}".`);
  }
  if (settings.outFile && isInside(join(root, settings.agentDir, "routines"), settings.outFile)) {
    settings.outFile = reject(
      "outFile is inside routines/, which holds source only.",
      "Write it to the build's output.",
    );
  }
  return { settings, problems };
}

/** Where the manifest goes when there is no bundle to put it beside. */
export function manifestPath({ root, outFile }: Settings): string {
  return outFile ?? join(root, "dist", MANIFEST_NAME);
}

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}

function isPlainText(value: unknown): value is string {
  return typeof value === "string" && /^\P{C}+$/u.test(value) && value === value.trim();
}

function findRoot(cwd: string, agentDir: string | undefined): string {
  let nearestPackage: string | undefined;
  for (let folder = cwd; ; folder = dirname(folder)) {
    const found = readPackage(folder);
    if (found) {
      const hasAgent = existsSync(resolve(folder, isPlainText(agentDir) ? agentDir : DEFAULT_AGENT_DIR));
      // An unreadable one may hold settings, so going past it could build another project.
      if (hasAgent || found.unreadable || found.openbot?.routines !== undefined) return folder;
      nearestPackage ??= folder;
    }
    if (folder === dirname(folder)) return nearestPackage ?? cwd;
  }
}

function readPackage(folder: string): Package | undefined {
  const path = join(folder, "package.json");
  if (!existsSync(path)) return undefined;
  try {
    const { name, openbot } = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    return { name, openbot };
  } catch {
    return { unreadable: true };
  }
}
