import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RoutineError, systemCode } from "../../runtime/base/errors.js";
import type { Manifest } from "../../runtime/model/manifest.js";
import { MANIFEST_NAME } from "../settings.js";

const ABANDONED_AFTER_MS = 60_000;

/** `JSON.stringify(manifest, null, 2)` and a newline, a routine at a time so that no one string holds every prompt. */
export function manifestBytes(manifest: Manifest): Buffer {
  const pieces: Buffer[] = [];
  const write = (text: string): void => void pieces.push(Buffer.from(text));
  const fields = Object.entries(manifest).filter(([, value]) => value !== undefined);
  for (const [index, [key, value]] of fields.entries()) {
    write(`${index > 0 ? "," : "{"}\n  ${JSON.stringify(key)}: `);
    if (key === "routines" && manifest.routines.length > 0) {
      for (const [at, routine] of manifest.routines.entries()) write(`${at > 0 ? "," : "["}\n    ${json(routine, 2)}`);
      write("\n  ]");
    } else write(json(value, 1));
  }
  write("\n}\n");
  return Buffer.concat(pieces);
}

/** A value as it is printed `depth` levels inside a document. */
function json(value: unknown, depth: number): string {
  return JSON.stringify(value, null, 2).replaceAll("\n", `\n${"  ".repeat(depth)}`);
}

/** Writes the manifest atomically. Resolves to false, touching nothing, if the file already holds it. */
export async function writeManifest(manifest: Manifest, file: string): Promise<boolean> {
  if (!Array.isArray(manifest?.routines) || typeof file !== "string") {
    throw new TypeError(
      "writeManifest(manifest, file) takes the manifest of a compile that had no errors, then a path.",
    );
  }
  return writeManifestBytes(manifestBytes(manifest), file);
}

export function writeManifestBytes(bytes: Buffer, file: string): boolean {
  if (!isOurs(file)) {
    throw new RoutineError(
      "manifest-unwritable",
      `${file} is there already and is not a routines manifest.`,
      "Set outFile to another file.",
    );
  }
  const temporary = join(dirname(file), `.${basename(file)}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    if (statSync(file, { throwIfNoEntry: false })?.size === bytes.length && bytes.equals(readFileSync(file)))
      return false;
    mkdirSync(dirname(file), { recursive: true });
    removeAbandoned(file);
    writeFileSync(temporary, bytes, { flag: "wx" });
    renameSync(temporary, file);
    return true;
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
    removeManifest(file);
    throw new RoutineError(
      "manifest-unwritable",
      `Cannot write ${file} (${systemCode(error)}).`,
      "Check the folder's permissions and free space.",
    );
  }
}

/** After a failed build, so that no one deploys the one before. */
export function removeManifest(file: string): void {
  try {
    if (existsSync(file) && isOurs(file)) rmSync(file, { force: true });
  } catch (error) {
    const message = `Cannot replace or remove ${file} (${systemCode(error)}). It is out of date: do not deploy it.`;
    throw new RoutineError("manifest-unwritable", message, "Check the folder's permissions.");
  }
}

/** A mistyped outFile must not cost the user a file. */
function isOurs(file: string): boolean {
  if (!existsSync(file)) return true;
  if (!statSync(file).isFile()) return false;
  if (basename(file) === MANIFEST_NAME) return true;
  return /^\s*(?:$|\{\s*"version":\s*\d+,\s*"agentId":)/.test(
    new TextDecoder().decode(readFileSync(file).subarray(0, 200)),
  );
}

/** A build that was killed in mid-write leaves its temporary file, with prompts in it. */
function removeAbandoned(file: string): void {
  for (const name of readdirSync(dirname(file))) {
    if (!name.startsWith(`.${basename(file)}.`) || !name.endsWith(".tmp")) continue;
    const path = join(dirname(file), name);
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > ABANDONED_AFTER_MS) rmSync(path, { force: true });
  }
}
