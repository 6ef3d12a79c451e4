import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const FOLDERS = "{runtime,compiler,bin,fixtures}";
const ALL = `${FOLDERS}/**/*.test.ts`;
// These replace a module, or look at which are loaded, so each needs a process of its own.
const ALONE = ["compiler/{watch,scan/loading}.test.ts", "runtime/cadence/{cadence,zone-name}.test.ts"];
const SLOW = `${FOLDERS}/**/*.slow.test.ts`;
// The example agent has tests of its own, which run against the installed package.
const EXAMPLE = "fixtures/example-agent/**";
const each = { setupFiles: "fixtures/testing/setup.ts", testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    globalSetup: "fixtures/testing/build-package.ts",
    // Tests spend much of their time waiting for a server or a child process.
    maxWorkers: availableParallelism() + 1,
    projects: [
      // Loading the modules afresh for each file would take as long as the tests do.
      { test: { ...each, name: "quick", isolate: false, include: [ALL], exclude: [SLOW, EXAMPLE, ...ALONE] } },
      { test: { ...each, name: "quick-alone", include: ALONE } },
      { test: { ...each, name: "slow", include: [SLOW] } },
    ],
  },
});
