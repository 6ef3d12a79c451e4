import { stripVTControlCharacters } from "node:util";
import { printable } from "../base/text.js";

const SHOWN_LENGTH = 200;
const CHECKED_LENGTH = 1000;
/** How many bytes in a row, punctuation aside, count as an echo. */
const PROMPT_ECHO = 8;
const KEY_ECHO = 6;

/** What any API's errors are made of. A prompt may have these words too, and they give none of it away. */
const API_WORDS = new Set(
  `a access account agent allowed already an and argument at authentication authorization automation available bad be
  body by byte can cannot character configuration conflict connection could create credential cron database delete denied
  description disabled does duplicate empty enabled endpoint error exceeded execution exist expected expired expression
  failed failure field for forbidden found from has have id in instruction internal invalid is it key large least length
  limit long many maximum message metadata minimum missing more most must name no not of on one operation or
  organization parameter parse permission precondition prompt quota rate request required resource response routine run
  schedule scheduled server service session should such supported suspended team than that the this thread timeout title
  to token too trigger unauthorized unavailable unexpected unknown unsupported update valid validation value version
  was with`.split(/\s+/),
);

/** Tilde's error text, bounded and without escapes, unless it echoes any part of the key or a prompt. */
export function safeErrorText(text: string, apiKey: string, prompts: readonly string[]): string | undefined {
  const plain = stripVTControlCharacters(text.slice(0, CHECKED_LENGTH));
  const readings = [plain, unescapeText(plain)];
  const quoted = [...plain.matchAll(/["'`“]([^"'`”]{3,})["'`”]/g)]
    .map(([, words]) => squash(words as string))
    .filter(Boolean);
  const corpus = prompts.map(squash);
  const key = squash(apiKey);
  const isEcho =
    // A long run of base64 or hex could be anything, encoded.
    /[A-Za-z\d+/]{32}/.test(plain) ||
    readings.some((reading) => {
      const letters = squash(reading);
      return (
        (key !== "" && letters.includes(key.slice(-4))) ||
        sharesRun(letters, [key], KEY_ECHO) ||
        sharesRun(letters, corpus, PROMPT_ECHO, apiWordsIn(reading))
      );
    });
  return isEcho || quoted.some((words) => corpus.some((prompt) => prompt.includes(words)))
    ? undefined
    : printable(plain, SHOWN_LENGTH);
}

/** Whether the text is more than one short, plain sentence. */
export function mayQuote(text: string): boolean {
  return text.length > 80 || /["`“:={<\n]|\B'/.test(text);
}

/** A whole secret always counts. A shorter run does not, if it lies wholly where `isHarmless` is true. */
function sharesRun(text: string, secrets: string[], length: number, isHarmless: boolean[] = []): boolean {
  if (secrets.some((secret) => secret && text.includes(secret))) return true;
  const all = secrets.join("\n");
  for (let start = 0; start + length <= text.length; start++) {
    const marks = isHarmless.slice(start, start + length);
    if (!(marks.length > 0 && marks.every(Boolean)) && all.includes(text.slice(start, start + length))) return true;
  }
  return false;
}

/** For each byte of the squashed text, whether it is part of one of `API_WORDS`. */
function apiWordsIn(text: string): boolean[] {
  const words = text.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  return words.flatMap((word) =>
    Array(Buffer.byteLength(word)).fill(API_WORDS.has(word.replace(/s$/, "")) || API_WORDS.has(word)),
  );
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
