import { existsSync, type FSWatcher, statSync, watch } from "node:fs";
import { dirname } from "node:path";
import { RoutineError, systemCode } from "../runtime/base/errors.js";
import type { Compilation, Compiler } from "./compiler.js";

/** An editor's save is often several events. */
const SETTLE_MS = 15;
/** A folder that is gone or unreadable is the compile's to report. */
const FOLDER_FAULTS = new Set<string | undefined>(["ENOENT", "ENOTDIR", "EACCES", "EPERM"]);

export interface WatchListener {
  onResult(compilation: Compilation): void | Promise<void>;
  /** Called at most once, when the watch has stopped by itself. */
  onFailure(error: RoutineError): void;
}

/** Compiles now, and after every change that alters the result. Returns a function that stops it. */
export function watchRoutines(compiler: Compiler, cwd: string, { onResult, onFailure }: WatchListener): () => void {
  const watchers = new Map<string, FSWatcher>();
  let timer: NodeJS.Timeout | undefined;
  let queue = Promise.resolve();
  let last = "";
  let stopped = false;

  function stop(): void {
    stopped = true;
    clearTimeout(timer);
    for (const watcher of watchers.values()) watcher.close();
  }

  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(enqueue, SETTLE_MS);
  }

  function enqueue(): void {
    queue = queue.then(compile).catch((error) => {
      if (stopped) return;
      stop();
      onFailure(watchFailure(error));
    });
  }

  async function compile(): Promise<void> {
    const compilation = await compiler.compile(cwd);
    if (stopped) return;
    const wanted = new Set([compilation.settings.root, ...compilation.watched.folders].map(watchFolder));
    for (const [key, watcher] of watchers) {
      if (wanted.has(key)) continue;
      watcher.close();
      watchers.delete(key);
    }
    const result = fingerprint(compilation);
    if (result !== last) await onResult(compilation);
    last = result;
  }

  /** Returns the watcher's key, which differs for a folder that was removed and made again. */
  function watchFolder(path: string): string | undefined {
    const folder = nearestExisting(path);
    try {
      const { ino, birthtimeMs } = statSync(folder);
      const key = `${ino}:${birthtimeMs}:${folder}`;
      if (watchers.has(key)) return key;
      const replace = (): void => {
        watchers.delete(key);
        schedule();
      };
      watchers.set(key, watch(folder, schedule).on("error", replace));
      // What changed in a new folder before it was watched would be missed, so look once more.
      schedule();
      return key;
    } catch (error) {
      if (FOLDER_FAULTS.has(systemCode(error))) return undefined;
      throw error;
    }
  }

  enqueue();
  return stop;
}

/** Equal for two compiles with the same result. */
export function fingerprint({ settings, manifest, reports }: Compilation): string {
  return JSON.stringify([settings, manifest?.digest, reports]);
}

function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}

function watchFailure(error: unknown): RoutineError {
  const code = systemCode(error);
  const isLimit = code === "ENOSPC" || code === "EMFILE";
  return new RoutineError(
    "watch-failed",
    `The routines are no longer watched (${code ?? (error as Error).name}).`,
    isLimit ? "Raise the system's limit on file watchers, and start again." : "Start again.",
  );
}
