import { defineConfig } from "vitest/config";
import { dropUnused } from "./fixtures/packaging/lean-imports.js";

export default defineConfig({
  // As in the package, secretlint runs without its profiler, which slows each scan by all the scans before it.
  plugins: [{ ...dropUnused, enforce: "pre" }],
  test: {
    server: { deps: { inline: ["@secretlint/core"] } },
    include: ["{runtime,compiler,bin,fixtures}/**/*.test.ts"],
    globalSetup: "fixtures/testing/build-package.ts",
    setupFiles: "fixtures/testing/setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
