// Each limit just below, just above and far above, in a process whose heap is capped. `npm run bench` times refusals.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LIMIT_CASES } from "../fixtures/limit-cases.js";
import { runCli } from "../fixtures/testing/cli.js";
import { tempProject } from "../fixtures/testing/project.js";

test.each(LIMIT_CASES)("$name", { timeout: 180_000 }, async ({ files, settings, refusal }) => {
  const cwd = tempProject(files(), { "package.json": JSON.stringify({ openbot: { routines: settings?.() } }) });
  const { code, stdout, stderr } = await runCli(["build", "--json"], {
    cwd,
    env: { NODE_OPTIONS: "--max-old-space-size=512" },
  });
  expect([code, stderr, existsSync(join(cwd, "dist/routines.manifest.json"))]).toEqual([refusal ? 1 : 0, "", !refusal]);
  if (refusal)
    expect(JSON.parse(stdout).diagnostics[0]).toMatchObject({
      code: refusal,
      file: expect.stringContaining(refusal === "settings-invalid" ? "package.json" : "configuration/agent/"),
    });
});
