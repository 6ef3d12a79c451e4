import Module from "node:module";

/** Node 22 and up have it. */
const cache = Module as { enableCompileCache?(): unknown; flushCompileCache?(): void };
/** A command on a few routines is over by then. */
const LONG_COMMAND_MS = 200;

/** Loads the program only once Node's compile cache is on, which saves compiling it at every start. */
export async function launch(name: "openbot" | "openbot-routine", args: string[]): Promise<void> {
  cache.enableCompileCache?.();
  if (/^2[456]\./.test(process.versions.node)) setTimeout(holdYoungHeap, LONG_COMMAND_MS).unref();
  const { main } = await import("./program.js");
  await main(name, args);
}

/**
 * Node 24 lets the heap for new objects grow to 192 MiB, four times Node 22's, and a large build is no faster for it.
 * V8 prints an error for a flag that it does not know, so this is for the versions that are known to have it.
 */
function holdYoungHeap(): void {
  // Code that is cached under other flags would be refused at the next start.
  cache.flushCompileCache?.();
  process.getBuiltinModule("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
}
