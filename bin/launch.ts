import Module from "node:module";

/** Loads the program only once Node's compile cache is on, which saves compiling it at every start (Node 22 and up). */
export async function launch(name: "openbot" | "openbot-routine"): Promise<void> {
  (Module as { enableCompileCache?(): unknown }).enableCompileCache?.();
  const { main } = await import("./program.js");
  await main(name, process.argv.slice(2));
}
