// A large first compile has a second thread work from the end of the list. What it finds valid is taken as a watcher
// takes an earlier compile's results. The first thread does all else, so it alone reports, and loses only time if the
// second fails.
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Compiled } from "../compile-files.js";
import type { RoutineFile } from "../discover/discover.js";
import type { Settings } from "../settings.js";

export interface Share {
  settings: Settings;
  files: RoutineFile[];
}

/** Adds to `results`, by path, until the function that it gives is called. */
export function startSecondThread(share: Share, results: Map<string, Compiled>): () => void {
  // Under Node's permission model, a thread needs a flag of its own.
  const { permission } = process as { permission?: { has(scope: string): boolean } };
  if (availableParallelism() < 2 || permission?.has("worker") === false) return () => {};
  const worker = new Worker(createRequire(import.meta.url).resolve("#second-thread"), {
    workerData: share,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 20 },
  });
  worker.on("error", () => {});
  worker.on("message", (entries: Compiled[]) => {
    for (const entry of entries) results.set(entry.path, entry);
  });
  return () => void worker.removeAllListeners("message").terminate();
}
