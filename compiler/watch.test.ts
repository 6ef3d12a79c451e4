import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../fixtures/testing/project.js";
import { Compiler } from "./compiler.js";
import { watchRoutines } from "./watch.js";

// The system's limit on watchers cannot be lowered for one process.
const limit = vi.hoisted(() => ({ isReached: false }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const watch = (...args) => {
    if (limit.isReached) throw Object.assign(new Error("System limit reached"), { code: "ENOSPC" });
    return fs.watch(...args);
  };
  return { ...fs, watch };
});

function start(files, onResult = vi.fn()) {
  const root = tempProject({ "routines/a.md": markdownRoutine(), ...files });
  limit.isReached = false;
  const onFailure = vi.fn();
  onTestFinished(watchRoutines(new Compiler(), root, { onResult, onFailure }));
  const failure = async () => (await vi.waitUntil(() => onFailure.mock.calls[0], { timeout: 20_000 }))[0];
  return { agent: join(root, AGENT_DIR), onResult, failure };
}

test.each([
  ["a clean project", {}],
  ["a project with a warning", { "routine/b.md": markdownRoutine() }],
])("running out of watchers in %s is told to the listener", async (_name, files) => {
  const { agent, onResult, failure } = start(files);
  await vi.waitUntil(() => onResult.mock.calls.length, { timeout: 20_000 });
  limit.isReached = true;
  writeFiles(agent, { "routines/new/c.md": markdownRoutine() });
  expect(await failure()).toMatchObject({
    code: "watch-failed",
    message: "The routines are no longer watched (ENOSPC).",
    hint: "Raise the system's limit on file watchers, and start again.",
  });
});

test("so is a listener's own failure", async () => {
  const { failure } = start({}, () => Promise.reject(new TypeError("x")));
  expect((await failure()).message).toBe("The routines are no longer watched (TypeError).");
});
