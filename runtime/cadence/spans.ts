// The rules for clock changes. A "wall time" is what a zone's clocks show, held as if it were an instant in UTC.

import { DAY_MS } from "../base/time.js";
import type { Zone } from "./zone.js";

/** The instants from `from` up to `to`, each of which stands for the wall time `instant + offset`. */
export interface Span {
  from: number;
  to: number;
  offset: number;
}

/** No offset from UTC is larger, and no clock has jumped further. */
export const MAX_SHIFT_MS = DAY_MS;

/**
 * Cuts a window into spans. When clocks jump forward, the old offset lasts until the skipped wall times are used up, so
 * two spans overlap. When they go back, the repeated wall times get no span, unless they are to `repeat`.
 */
export function spansBetween(zone: Zone, from: number, to: number, repeat: boolean): Span[] {
  const changes = zone.changesBetween(from - MAX_SHIFT_MS, to);
  const spans: Span[] = [];
  let span: Span = { from, to, offset: changes[0]?.before ?? zone.offsetAt(from) };
  for (const { at, before, after } of changes) {
    const skipped = Math.max(0, after - before);
    const repeated = Math.max(0, before - after);
    spans.push({ ...span, to: Math.min(to, at + skipped) });
    span = { from: Math.max(from, repeat ? at : at + repeated), to, offset: after };
  }
  return [...spans, span].filter((each) => each.from < each.to);
}
