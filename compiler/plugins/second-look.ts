import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Compilation, Compiler } from "../compiler.js";
import { fingerprint } from "../watch.js";

/** A build that is not watching has been disposed of by then. */
const DELAY_MS = 200;

/**
 * esbuild notes the state of the paths to watch only after the compile has read them, so it never sees a change that
 * falls between the two. This looks once more after each build, and if it finds one, makes a file that esbuild watches.
 */
export class SecondLook {
  readonly file = join(tmpdir(), `openbot-routines-${randomUUID()}`);
  #timer: NodeJS.Timeout | undefined;

  after(built: Compilation, compiler: Compiler, cwd: string): void {
    const look = async (): Promise<void> => {
      const current = await compiler.compile(cwd);
      if (this.#timer === timer && stateOf(current) !== stateOf(built)) writeFileSync(this.file, "");
    };
    // Whatever fails here, the next build reports.
    const timer = setTimeout(() => look().catch(() => {}), DELAY_MS).unref();
    this.#timer = timer;
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    rmSync(this.file, { force: true });
  }
}

function stateOf(compilation: Compilation): string {
  return fingerprint(compilation) + [...compilation.watched.folders].sort().join("\n");
}
