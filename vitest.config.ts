import { defineConfig } from "vitest/config";

const FOLDERS = "{runtime,compiler,bin,fixtures}";
const SLOW = `${FOLDERS}/**/*.slow.test.ts`;
// The example agent has tests of its own, which run against the installed package.
const EXAMPLE = "fixtures/example-agent/**";
const each = { setupFiles: "fixtures/testing/setup.ts", testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    globalSetup: "fixtures/testing/build-package.ts",
    projects: [
      { test: { ...each, name: "quick", include: [`${FOLDERS}/**/*.test.ts`], exclude: [SLOW, EXAMPLE] } },
      { test: { ...each, name: "slow", include: [SLOW] } },
    ],
  },
});
