import { existsSync, type FSWatcher, statSync, watch } from "node:fs";
import { dirname } from "node:path";
import type { Compilation, Compiler } from "./compiler.js";

/** An editor's save is often several events. */
const SETTLE_MS = 15;

/** Compiles now, and after every change that alters the result. Returns a function that stops it. */
export function watchRoutines(
  compiler: Compiler,
  cwd: string,
  onResult: (compilation: Compilation) => void,
): () => void {
  let watchers = new Map<string, FSWatcher>();
  let timer: NodeJS.Timeout | undefined;
  let queue = Promise.resolve();
  let last = "";
  let stopped = false;

  const schedule = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(run);
    }, SETTLE_MS);
  };

  const run = async (): Promise<void> => {
    const compilation = await compiler.compile(cwd);
    if (stopped) return;
    const previous = watchers;
    watchers = new Map();
    for (const path of [compilation.settings.root, ...compilation.watched.folders]) {
      const folder = nearestExisting(path);
      try {
        // A folder that was removed and made again needs a new watcher.
        const { ino, birthtimeMs } = statSync(folder);
        const key = `${ino}:${birthtimeMs}:${folder}`;
        if (watchers.has(key)) continue;
        watchers.set(key, previous.get(key) ?? watch(folder, schedule).on("error", schedule));
        // What changed in a new folder before it was watched would be missed, so look once more.
        if (!previous.has(key)) schedule();
      } catch (error) {
        // A folder that is gone or unreadable is the compile's to report. Running out of watchers is not.
        if (existsSync(folder) && !compilation.reports.length) throw error;
      }
    }
    for (const [key, watcher] of previous) if (!watchers.has(key)) watcher.close();
    const result = fingerprint(compilation);
    if (result !== last) onResult(compilation);
    last = result;
  };

  queue = run();
  return () => {
    stopped = true;
    clearTimeout(timer);
    for (const watcher of watchers.values()) watcher.close();
  };
}

/** Equal for two compiles with the same result. */
export function fingerprint({ settings, manifest, reports }: Compilation): string {
  return JSON.stringify([settings, manifest?.digest, reports]);
}

function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}
