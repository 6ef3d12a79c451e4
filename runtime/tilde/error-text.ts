import { stripVTControlCharacters } from "node:util";
import { printable } from "../base/text.js";

const SHOWN_LENGTH = 200;
const CHECKED_LENGTH = 1000;
/** How many bytes in a row, punctuation aside, count as an echo. */
const PROMPT_ECHO = 8;
const KEY_ECHO = 6;

/** Tilde's error text, bounded and without escapes, unless it echoes any part of the key or a prompt. */
export function safeErrorText(text: string, apiKey: string, prompts: readonly string[]): string | undefined {
  const plain = stripVTControlCharacters(text.slice(0, CHECKED_LENGTH));
  const readings = [squash(plain), squash(unescapeText(plain))];
  const quoted = [...plain.matchAll(/["'`“]([^"'`”]{3,})["'`”]/g)]
    .map(([, words]) => squash(words as string))
    .filter(Boolean);
  const corpus = prompts.map(squash);
  const key = squash(apiKey);
  const isEcho = readings.some(
    (reading) =>
      // A long run of base64 or hex could be anything, encoded.
      /[A-Za-z\d+/]{32}/.test(plain) ||
      reading.includes(key.slice(-4)) ||
      sharesRun(reading, [key], KEY_ECHO) ||
      sharesRun(reading, corpus, PROMPT_ECHO),
  );
  return isEcho || quoted.some((words) => corpus.some((prompt) => prompt.includes(words)))
    ? undefined
    : printable(plain, SHOWN_LENGTH);
}

/** Whether the text is more than one short, plain sentence. */
export function mayQuote(text: string): boolean {
  return text.length > 80 || /["`“:={<\n]|\B'/.test(text);
}

function sharesRun(text: string, secrets: string[], length: number): boolean {
  if (secrets.some((secret) => secret && secret.length < length && text.includes(secret))) return true;
  const all = secrets.join("\n");
  for (let start = 0; start + length <= text.length; start++)
    if (all.includes(text.slice(start, start + length))) return true;
  return false;
}

/** Letters and digits alone, a character to a byte, so that case, spacing and quoting cannot hide an echo. */
function squash(text: string): string {
  return Buffer.from(text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "")).toString("latin1");
}

function unescapeText(text: string): string {
  return text
    .replace(/\\+u(?:\{([\da-f]{1,5})\}|([\da-f]{4}))/gi, (_, braced, bare) =>
      String.fromCodePoint(Number.parseInt(braced ?? bare, 16)),
    )
    .replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString())
    .replace(/\\+[nrt]|&#?\w{1,8};/g, " ");
}
