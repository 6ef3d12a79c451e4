// A stored format: an authored prompt, written so that Tilde's templates and its size limit leave it whole.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { formatBytes, LIMITS } from "../../base/limits.js";
import { digestOfText } from "../../model/digest.js";
import { splitGuard, withGuard } from "../../model/spare-guard.js";
import type { Stamp } from "../../model/stamp.js";
import { type Encoding, type Marker, markerText, SCHEDULED_AT, splitMarker } from "./marker.js";

/** Tilde refuses a longer prompt, and cuts a longer rendering in silence. */
const STORED_BYTES = 8000;

const LONGEST_TIME = "2027-01-04T09:00:00.000000000+00:00";
const LONGEST_COMMIT = 64;

export interface Content {
  /** As authored. */
  prompt: string;
  /** Whether the line of model/spare-guard.ts goes before it. */
  guarded: boolean;
  stamp: Stamp;
  /** The one that Tilde holds. */
  cron: string;
}

/**
 * A prompt's compressed form, which takes some tens of milliseconds to make. The key is the prompt's digest, since a
 * Map hashes a long string by its length alone.
 */
export type Compressions = Map<string, string>;

export type Packed = { text: string; compressed: boolean } | { error: string };

/** The prompt to give Tilde: as text if that fits, and else compressed. */
export function packPrompt({ prompt, guarded, stamp, cron }: Content, compressions?: Compressions): Packed {
  if (Buffer.byteLength(prompt) > LIMITS.promptBytes)
    return { error: `The prompt is past the limit of ${formatBytes(LIMITS.promptBytes)}.` };
  let excess = Number.POSITIVE_INFINITY;
  for (const encoding of ["text", "brotli"] as const) {
    const encoded =
      encoding === "text" ? escapeBraces(prompt) : (compressions?.get(digestOfText(prompt)) ?? compress(prompt));
    if (encoding === "brotli") compressions?.set(digestOfText(prompt), encoded);
    const body = guarded ? withGuard(encoded) : encoded;
    const bytes = Buffer.byteLength(markerText({ encoding, at: LONGEST_TIME, stamp: grown(stamp), cron }) + body);
    if (bytes <= STORED_BYTES)
      return {
        text: markerText({ encoding, at: SCHEDULED_AT, stamp, cron }) + body,
        compressed: encoding === "brotli",
      };
    excess = Math.min(excess, bytes - STORED_BYTES);
  }
  return {
    error: `Even compressed, the prompt and its marker are ${excess} bytes past Tilde's limit of ${STORED_BYTES}. Keep reference material in a file that the agent reads with a tool.`,
  };
}

/** The authored prompt in what follows a marker, or undefined if its compressed bytes are damaged or too many. */
export function unpackBody(
  encoding: Encoding,
  body: string,
  compressions?: Compressions,
): Pick<Content, "prompt" | "guarded"> | undefined {
  const { prompt: encoded, guarded } = splitGuard(body);
  if (encoding === "text") return { prompt: encoded.replace(/\{\\(?=\\*\{)/g, "{"), guarded };
  // Tilde adds a signal's data after the prompt, and a person may add words of their own.
  const [base64 = ""] = /^[\w+/=]*/.exec(encoded) ?? [];
  try {
    const bytes = brotliDecompressSync(Buffer.from(base64, "base64"), { maxOutputLength: LIMITS.promptBytes });
    const prompt = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    compressions?.set(digestOfText(prompt), base64);
    return { prompt: prompt + encoded.slice(base64.length), guarded };
  } catch {
    return undefined;
  }
}

/** Whether a deploy could have written this. An edit in Tilde may leave the words right and the rendering wrong. */
export function isIntact(text: string, { marker, body }: { marker: Marker; body: string }): boolean {
  const hasCadence = Boolean(marker.stamp.cadence ?? marker.cron);
  return hasCadence && !body.includes("{{") && text === markerText({ ...marker, at: SCHEDULED_AT }) + body;
}

/** The stored text with another stamp. It stays as it is where an edit in Tilde left no marker, or no room. */
export function restamp(text: string, stamp: Stamp): string {
  const found = splitMarker(text);
  const stamped = found && markerText({ ...found.marker, stamp }) + found.body;
  return stamped && Buffer.byteLength(stamped) <= STORED_BYTES ? stamped : text;
}

/** The stamp at its largest, so that whether a prompt fits does not depend on the deploy or on a later stop. */
function grown(stamp: Stamp): Stamp {
  const padded = (text = "", length = LONGEST_TIME.length): string => text.padEnd(length);
  const revision = { commit: padded(stamp.revision?.commit, LONGEST_COMMIT), time: padded(stamp.revision?.time) };
  return { ...stamp, enabled: false, since: padded(stamp.since), revision };
}

/** Tilde drops all from `{{` to `}}`. Two opening braces with only backslashes between them get one more. */
function escapeBraces(prompt: string): string {
  return prompt.replace(/\{(?=\\*\{)/g, "{\\");
}

function compress(prompt: string): string {
  const params = {
    [constants.BROTLI_PARAM_MODE]: constants.BROTLI_MODE_TEXT,
    // The window need not be larger than the longest prompt, and a small one is quicker to set up.
    [constants.BROTLI_PARAM_LGWIN]: 17,
  };
  return brotliCompressSync(prompt, { params }).toString("base64");
}
