import { readFileSync } from "node:fs";
import { join } from "node:path";
import { context } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../../fixtures/testing/project.js";
import { routines } from "./esbuild.js";

test("an edit between the compile and esbuild's look at the files still starts a build", async () => {
  const root = tempProject({ "routines/a.md": markdownRoutine(undefined, "Old.") }, { "main.js": "" });
  const edits = [{ "routines/a.md": markdownRoutine(undefined, "New.") }];
  const editor = {
    name: "editor",
    setup: (build) =>
      build.onResolve({ filter: /main/ }, () => void writeFiles(join(root, AGENT_DIR), edits.pop() ?? {})),
  };
  const plugins = [editor, routines()];
  const watcher = await context({
    absWorkingDir: root,
    entryPoints: ["main.js"],
    outdir: "out",
    bundle: true,
    plugins,
  });
  onTestFinished(() => watcher.dispose());
  await watcher.watch();
  await vi.waitFor(
    () => expect(readFileSync(join(root, "out/routines.manifest.json"), "utf8")).toContain("New."),
    20_000,
  );
});
