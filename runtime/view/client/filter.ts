import type { Row } from "../protocol.js";
import { RUNS, STANDINGS, STATES, standingOf } from "./words.js";

const normal = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").replace(/ ?: ?/g, ":").trim();

const STATE_WORDS = [STANDINGS, RUNS, STATES]
  .flatMap((looks) => Object.entries(looks))
  .flatMap(([name, [word]]) => [name, normal(word)])
  .concat("reconciled", "error");

function labelsOf({ labels }: Row): string[] {
  return Object.entries(labels).map(([name, value]) => normal(`${name}:${value}`));
}

/** Every state and label that the row shows. */
function tagsOf(row: Row): string[] {
  const run = row.missedAt ? "missed" : row.lastRun?.status;
  return [
    standingOf(row),
    row.state,
    ...(run ? [run, normal(RUNS[run][0])] : []),
    ...(row.liveRun ? ["running"] : []),
    ...(row.enabled && (row.active || row.state !== "drifted") ? [] : ["off"]),
    ...labelsOf(row),
  ];
}

/** The rows that have every term. A state or a `name: value` label must be exact, and other words may be in a name. */
export function matching(rows: Row[], filter: string): Row[] {
  const words = normal(filter).split(" ").filter(Boolean);
  if (words.length === 0) return rows;
  const tags = new Set([...STATE_WORDS, ...rows.flatMap(labelsOf)]);
  const terms: string[] = [];
  while (words.length > 0) {
    // A state or a label may be several words long.
    const last = words.findLastIndex((_, index) => tags.has(words.slice(0, index + 1).join(" ")));
    terms.push(words.splice(0, Math.max(1, last + 1)).join(" "));
  }
  return rows.filter((row) =>
    terms.every((term) =>
      tags.has(term)
        ? tagsOf(row).includes(term)
        : normal(`${row.slug} ${row.summary ?? ""}`).includes(term) ||
          Object.entries(row.labels).some((pair) => pair.map(normal).includes(term)),
    ),
  );
}

/** What the list shows: the rows that match or, while it is held, those it had and then any that are new. */
export function listed(rows: Row[], filter: string, held: string[] | undefined): Row[] {
  const matches = matching(rows, filter);
  if (!held) return matches;
  const bySlug = new Map(rows.map((row) => [row.slug, row]));
  return [...new Set([...held.flatMap((slug) => bySlug.get(slug) ?? []), ...matches])];
}
