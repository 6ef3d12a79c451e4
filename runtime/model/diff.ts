import { isDeepStrictEqual } from "node:util";
import { byCodeUnit } from "../base/text.js";
import type { Manifest, Routine } from "./manifest.js";

/** `source` is left out: a routine that moves from Markdown to TypeScript is the same routine. */
const FIELDS = ["cron", "timezone", "prompt", "enabled", "labels", "overlap", "description"] as const;
const SETTINGS = ["agentId", "installation", "environment"] as const;

export interface RoutineChange {
  slug: string;
  change: "added" | "changed" | "removed";
  /** What differs, in one that changed. */
  fields?: ((typeof FIELDS)[number] | "agentId")[];
  before?: Routine;
  after?: Routine;
}

export interface Difference {
  base: Manifest;
  current: Manifest;
  settings: (typeof SETTINGS)[number][];
  /** By slug. */
  routines: RoutineChange[];
}

export function diffManifests(base: Manifest, current: Manifest): Difference {
  const settings = SETTINGS.filter((name) => base[name] !== current[name]);
  const earlier = new Map(base.routines.map((routine) => [routine.slug, routine]));
  const routines: RoutineChange[] = [];
  for (const after of current.routines) {
    const { slug } = after;
    const before = earlier.get(slug);
    earlier.delete(slug);
    if (!before) {
      routines.push({ slug, change: "added", after });
      continue;
    }
    const fields: RoutineChange["fields"] = FIELDS.filter((field) => !isDeepStrictEqual(before[field], after[field]));
    if (settings.includes("agentId")) fields.push("agentId");
    if (fields.length > 0) routines.push({ slug, change: "changed", fields, before, after });
  }
  for (const [slug, before] of earlier) routines.push({ slug, change: "removed", before });
  return { base, current, settings, routines: routines.sort((a, b) => byCodeUnit(a.slug, b.slug)) };
}
