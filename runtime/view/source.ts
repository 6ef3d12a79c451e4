import { RoutineError } from "../base/errors.js";
import type { Manifest } from "../model/manifest.js";

export interface SourceOptions {
  /** The manifest, or a function that gives the current one. */
  manifest: Manifest | (() => Manifest | Promise<Manifest>);
  /** Rejects with a `RoutineError` if the manifest is out of date. The page shows that, and asks before Run now. */
  checkManifest?: ((manifest: Manifest) => unknown) | undefined;
}

export interface Source {
  manifest: Manifest;
  /** Why the manifest may not be what the source says. */
  problem?: RoutineError;
}

/** Gives the current manifest. A source that breaks while someone edits it leaves the last good one in use. */
export function sourceReader({ manifest, checkManifest }: SourceOptions): () => Promise<Source> {
  let latest: Manifest | undefined;
  return async () => {
    try {
      const current = typeof manifest === "function" ? await manifest() : manifest;
      latest = current;
      await checkManifest?.(current);
      return { manifest: current };
    } catch (problem) {
      if (latest && problem instanceof RoutineError) return { manifest: latest, problem };
      throw problem;
    }
  };
}
