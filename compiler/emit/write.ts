import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RoutineError, systemCode } from "../../runtime/base/errors.js";
import type { Manifest } from "../../runtime/model/manifest.js";
import { MANIFEST_NAME } from "../settings.js";

const ROUTINES_PER_PIECE = 50;
const ABANDONED_AFTER_MS = 60_000;

/** `JSON.stringify(manifest, null, 2)` and a newline, in pieces so that no one string holds every prompt. */
export function manifestBytes(manifest: Manifest): Buffer {
  const stringify = (value: object): string => JSON.stringify(value, null, 2);
  const [head, tail] = `${stringify({ ...manifest, routines: [] })}\n`.split(/(?<=\n {2}"routines": \[)/) as [
    string,
    string,
  ];
  const pieces = [Buffer.from(head)];
  for (let first = 0; first < manifest.routines.length; first += ROUTINES_PER_PIECE) {
    const piece = stringify({ routines: manifest.routines.slice(first, first + ROUTINES_PER_PIECE) });
    pieces.push(Buffer.from(first ? "," : ""), Buffer.from(piece.slice(piece.indexOf("[") + 1, -"\n  ]\n}".length)));
  }
  return Buffer.concat([...pieces, Buffer.from(manifest.routines.length ? `\n  ${tail}` : tail)]);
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
