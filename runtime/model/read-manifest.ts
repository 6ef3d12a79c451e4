import { readFile, stat } from "node:fs/promises";
import * as v from "valibot";
import { RoutineError, systemCode } from "../base/errors.js";
import { formatBytes, LIMITS } from "../base/limits.js";
import { printable } from "../base/text.js";
import { parseCron } from "../cadence/parse.js";
import { digestOfManifest } from "./digest.js";
import { MANIFEST_VERSION, type Manifest, ManifestSchema, routineDigest } from "./manifest.js";

const REBUILD = "A manifest is never edited by hand. Change the routine's source and build again.";

/** Reads a manifest file, and checks its version, its schema and every digest. */
export async function readManifest(path: string | URL): Promise<Manifest> {
  const name = printable(String(path));
  const text = await readText(path, name);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which holds prompts.
    throw new RoutineError("manifest-invalid", `${name} is not JSON, or was cut short.`, REBUILD);
  }
  return verifyManifest(value, name);
}

async function readText(path: string | URL, name: string): Promise<string> {
  try {
    if ((await stat(path)).size <= LIMITS.manifestBytes) return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    throw systemCode(error) === "ENOENT"
      ? new RoutineError("manifest-missing", `There is no manifest at ${name}.`, "Build first, or give its path.")
      : new RoutineError("manifest-unreadable", `Cannot read the manifest at ${name} (${systemCode(error)}).`);
  }
  throw new RoutineError("manifest-invalid", `${name} is past the limit of ${formatBytes(LIMITS.manifestBytes)}.`);
}

/** The checks of `readManifest`, for a manifest that is already parsed. */
export function verifyManifest(value: unknown, name = "The manifest"): Manifest {
  const version = (value as { version?: unknown } | null)?.version;
  if (typeof version === "number" && version > MANIFEST_VERSION) {
    throw new RoutineError(
      "manifest-version",
      `${name} has version ${version}, which is newer than this release reads (version ${MANIFEST_VERSION}).`,
      "Upgrade @openbot/agent-service-provider to the release that built it.",
    );
  }
  const parsed = v.safeParse(ManifestSchema, value, { abortEarly: true });
  if (!parsed.success) {
    // Only the place is named: valibot's message quotes the value.
    const place = printable(v.getDotPath(parsed.issues[0]) ?? "the top level", 80);
    throw new RoutineError("manifest-invalid", `${name} is not a routines manifest: see ${place}.`, REBUILD);
  }
  const fault = findFault(parsed.output);
  if (fault) throw new RoutineError("manifest-altered", `${name} was changed after its build: ${fault}.`, REBUILD);
  return parsed.output;
}

function findFault({ digest, ...body }: Manifest): string | undefined {
  let previous = "";
  let subject = "a routine";
  try {
    for (const routine of body.routines) {
      subject = routine.slug;
      if (routine.digest !== routineDigest(body.agentId, routine)) return `the digest of ${subject} does not match`;
      if (parseCron(routine.cron).canonical !== routine.cron) return `the cron of ${subject} is not canonical`;
      if (routine.slug <= previous) return `${subject} is repeated or out of order`;
      previous = routine.slug;
    }
    return digest === digestOfManifest(body) ? undefined : "its digest does not match";
  } catch {
    return `${subject} has a cron or text that no build writes`;
  }
}
