import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{runtime,compiler,bin,fixtures}/**/*.test.ts"],
    globalSetup: "fixtures/testing/build-package.ts",
    setupFiles: "fixtures/testing/setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
