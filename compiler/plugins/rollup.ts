import type { RoutinesOptions } from "../settings.js";
import { rollupHooks } from "./rollup-hooks.js";

export type { RoutinesOptions };

/** Names no bundler's own type, so that it fits each of them with none of the others installed. */
export interface RoutinesPlugin {
  name: string;
}

/** For Rollup, Rolldown and tsdown. Checks the routines, and writes `routines.manifest.json` beside the bundle. */
export function routines(options: RoutinesOptions = {}): RoutinesPlugin {
  return rollupHooks(options);
}
