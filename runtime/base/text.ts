import { distance } from "fastest-levenshtein";

/** Control characters other than tab and newline, and the bidi overrides and isolates. */
export const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

export function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Someone else's text as one bounded line that cannot steer a terminal. */
export function printable(text: string, maxLength = 300): string {
  const line = text
    .slice(0, maxLength)
    .toWellFormed()
    .replace(/[\t\n]/g, " ")
    .replace(UNPRINTABLE, "\uFFFD");
  return text.length > maxLength ? `${line}…` : line;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The candidate that a mistyped or shortened word most likely meant, if any is near. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.slice(0, 200).toLowerCase();
  const letters = (text: string): string => [...text].sort().join("");
  let best: string | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const name = candidate.toLowerCase();
    const edits = distance(typed, name);
    if (edits >= least) continue;
    // Two swapped letters count as two edits, which is too many for a short word.
    const isSwap = edits === 2 && letters(typed) === letters(name);
    if (edits <= typed.length / 3 || isSwap || (typed.length >= 3 && name.includes(typed)))
      [best, least] = [candidate, edits];
  }
  return best;
}

/** A sentence to open a hint with, and a blank after it. Empty if no candidate is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const meant = nearest(word, candidates);
  return meant === undefined ? "" : `Did you mean "${meant}"? `;
}

/** Orders by UTF-16 code unit, so that no locale changes the result. */
export function byCodeUnit(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
