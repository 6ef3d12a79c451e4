import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import type { RoutineError } from "../../runtime/base/errors.js";
import type { Compilation, Compiler } from "../compiler.js";
import { fingerprint, watchRoutines } from "../watch.js";

/** A bundler does not see a change made before it has begun to watch. */
const REPEAT_MS = 1000;

/**
 * One file for a bundler to watch, which changes when the routines do. Bundlers cannot be given the folders: Rollup
 * misses a file that is removed and comes back, and the Rolldown in tsdown watches no folder at all.
 */
export class RebuildTrigger {
  readonly #folder = mkdtempSync(join(tmpdir(), "openbot-routines-"));
  readonly file = join(this.#folder, "trigger");
  /** Why no change will start a build any more. */
  failure: RoutineError | undefined;
  // Most bundlers do not close their watcher on Ctrl-C.
  readonly #forgetExit = onExit(() => this.close());
  readonly #stopWatching: () => void;
  #built = "";
  #repeat: NodeJS.Timeout | undefined;

  constructor(compiler: Compiler, cwd: string) {
    this.#pull();
    this.#stopWatching = watchRoutines(compiler, cwd, {
      onResult: (compilation) => {
        if (fingerprint(compilation) !== this.#built) this.#pullUntilBuilt();
      },
      onFailure: (error) => {
        this.failure = error;
        this.#pullUntilBuilt();
      },
    });
  }

  /** Notes what the bundler is building now. */
  building(compilation: Compilation): void {
    this.#built = fingerprint(compilation);
    clearInterval(this.#repeat);
    this.#repeat = undefined;
  }

  close(): void {
    this.#forgetExit();
    this.#stopWatching();
    clearInterval(this.#repeat);
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #pullUntilBuilt(): void {
    this.#pull();
    this.#repeat ??= setInterval(() => this.#pull(), REPEAT_MS);
  }

  #pull(): void {
    writeFileSync(this.file, String(performance.now()));
  }
}
