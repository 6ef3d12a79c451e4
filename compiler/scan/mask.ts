// Stars out, character for character, what no output may show.
import type { Span } from "./rule.js";
import { scanTexts } from "./scan.js";
import { looksGenerated, looksLikePassword } from "./values.js";

/** Each value is searched for in the whole file, so past this many the file is not shown. */
export const VALUES_PER_SOURCE = 256;
/** A shorter value, such as the password of "://a:b@", would star out letters of every word. */
const QUOTED_LENGTH = 4;

/** The values of one routine's findings, waived or not. */
export interface Hidden {
  values: Set<string>;
  /** Whether a file holds each of them whole. If one was put together from pieces, any line may hold a piece. */
  areWhole: boolean;
}

interface Masked {
  /** Empty if no line is safe to show. */
  text: string;
  /** All that must stay hidden in messages about the file. */
  values: Set<string>;
}

/** A file's text without what the scan finds in it, or found in the routines that were made from it. */
export async function maskSource(text: string, hidden: Hidden[]): Promise<Masked> {
  const found = await spansIn(text);
  const values = new Set(found.map(({ start, end }) => text.slice(start, end)));
  for (const routine of hidden) for (const value of routine.values) values.add(value);
  if (values.size > VALUES_PER_SOURCE || !hidden.every(({ areWhole }) => areWhole)) return { text: "", values };
  // A password in code may stand far from its name, as in `const PASSWORD = process.env.PASSWORD ?? "…"`.
  const literals = runsIn(text, /(?<=["'`])[^\s"'`]{6,200}(?=["'`])/g, looksLikePassword);
  return { text: mask(text, [...found, ...literals, ...placesOf([...values], text)]), values };
}

/** A message may quote its file, and so a value, without the word that gave the value away. */
export async function maskMessage(text: string, values: Set<string>): Promise<string> {
  const quoted = [...values].filter(({ length }) => length >= QUOTED_LENGTH);
  return mask(text, [...(await spansIn(text)), ...placesOf(quoted, text)]);
}

async function spansIn(text: string): Promise<Span[]> {
  // In source, the letter of an escape such as \n would run into the value after it and hide it from the scan.
  const [findings = []] = await scanTexts([text.replace(/\\[nrt]/g, "  ")]);
  return findings;
}

function runsIn(text: string, runs: RegExp, isSecret: (run: string) => boolean): Span[] {
  return [...text.matchAll(runs)].flatMap(({ 0: run, index }) =>
    isSecret(run) ? { start: index, end: index + run.length } : [],
  );
}

function placesOf(values: string[], text: string): Span[] {
  const spans: Span[] = [];
  for (const value of values) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      spans.push({ start, end: start + value.length });
    }
  }
  return spans;
}

function mask(text: string, spans: Span[]): string {
  // Masking too much costs nothing, so whatever looks generated goes too, such as a fallback after `??`.
  const all = [...spans, ...runsIn(text, /[\w+/=-]{16,}/g, looksGenerated)].sort((a, b) => a.start - b.start);
  let masked = "";
  for (const { start, end } of all) {
    masked += text.slice(masked.length, start);
    masked += text.slice(masked.length, end).replace(/[^\n]/g, "*");
  }
  return masked + text.slice(masked.length);
}
