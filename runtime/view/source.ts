import { RoutineError } from "../base/errors.js";
import type { Manifest } from "../model/manifest.js";
import type { Owner } from "../status/owner.js";

export interface SourceOptions {
  /** The manifest, or a function that gives the current one. */
  manifest: Manifest | (() => Manifest | Promise<Manifest>);
  /** Rejects with a `RoutineError` if the manifest is out of date. The page shows that, and asks before Run now. */
  checkManifest?: ((manifest: Manifest) => unknown) | undefined;
}

export interface Source {
  /** An owner stands in for a source that has been broken since the start. */
  from: Manifest | Owner;
  /** Why the manifest may not be what the source says. */
  problem?: RoutineError;
}

/** Gives the current manifest. A source that breaks while someone edits it leaves the last good one in use, or `first`. */
export function sourceReader(
  { manifest, checkManifest }: SourceOptions,
  first?: Source["from"],
): () => Promise<Source> {
  let latest = first;
  return async () => {
    try {
      const current = typeof manifest === "function" ? await manifest() : manifest;
      latest = current;
      await checkManifest?.(current);
      return { from: current };
    } catch (problem) {
      if (latest && problem instanceof RoutineError) return { from: latest, problem };
      throw problem;
    }
  };
}
