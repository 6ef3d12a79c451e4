import { closeSync, fstatSync, openSync, readSync, type Stats } from "node:fs";
import { systemCode } from "../../runtime/base/errors.js";
import { formatBytes, LIMITS } from "../../runtime/base/limits.js";
import { digestOfText } from "../../runtime/model/digest.js";
import { Refusal, refuse } from "../diagnostics/problem.js";

export interface Source {
  /** Under the agent folder. */
  path: string;
  /** From the project root. */
  file: string;
  /** Without a BOM, and with `\n` line ends. */
  text: string;
  digest: string;
  /** See `versionOf`. */
  version: string;
}

/** One file is read and decoded at a time. */
const BUFFER = Buffer.allocUnsafeSlow(LIMITS.sourceBytes);
const UTF8 = new TextDecoder("utf-8", { fatal: true });
/** File times are coarse, so a second edit this soon after the first could leave them as they are. */
const SETTLE_MS = 25;

/** Changes whenever the file does. */
export function versionOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

export function readSource(absolute: string, path: string, file: string): Source {
  const { bytes, stats } = readBytes(absolute, file);
  let text: string;
  try {
    text = UTF8.decode(bytes);
  } catch {
    refuse(file, "file-encoding", "This file is not UTF-8 text.", "Save it again with the encoding UTF-8.");
  }
  const settled = Math.abs(Date.now() - stats.ctimeMs) > SETTLE_MS;
  return createSource(path, file, text, settled ? versionOf(stats) : "unsettled");
}

export function createSource(path: string, file: string, raw: string, version = "unsaved"): Source {
  const text = withUnixLineEnds(raw);
  return { path, file, text, digest: digestOfText(text), version };
}

export function withUnixLineEnds(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function readBytes(absolute: string, file: string): { bytes: Buffer; stats: Stats } {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(absolute, "r");
    const stats = fstatSync(descriptor);
    if (stats.size > LIMITS.sourceBytes) {
      const message = `This file is past the limit of ${formatBytes(LIMITS.sourceBytes)} for a source file.`;
      refuse(file, "file-too-large", message, "Keep reference material in a file that the agent reads with a tool.");
    }
    let length = 0;
    for (let count = -1; count !== 0 && length < stats.size; length += count)
      count = readSync(descriptor, BUFFER, length, stats.size - length, null);
    return { bytes: BUFFER.subarray(0, length), stats };
  } catch (error) {
    throw error instanceof Refusal ? error : unreadable(file, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function unreadable(file: string, error: unknown): Refusal {
  const message = `Cannot read this (${systemCode(error)}).`;
  return new Refusal({ code: "file-unreadable", message, hint: "Check its permissions, and build again.", at: file });
}
