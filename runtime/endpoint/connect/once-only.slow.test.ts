import { onceOnly } from "../../../fixtures/contracts/once-only.js";
import { deployToConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { HOUR_MS } from "../../base/time.js";
import { routineRunner } from "../../entries/endpoint.js";
import { findEndingLine } from "../../tilde/connect/ending-line.js";

onceOnly(async () => {
  // Ahead of the agent's clock, so that a firing never stands for a later tick.
  const tilde = await startConnect({ now: Date.now() + HOUR_MS });
  await deployToConnect(tilde, manifestOf([{ slug: "a", cron: "* * * * *" }]));
  return {
    fire: () =>
      new Promise((resolve) => {
        tilde.serve({ run: async (ctx) => resolve({ ...ctx }) });
        tilde.tick("a");
      }),
    deploy: () => deployToConnect(tilde, manifestOf([{ slug: "a", cron: "17 3 1 1 *", prompt: "Something else." }])),
    async deliver(invocation, { store, work, hangUp }) {
      const lines = [];
      const run = routineRunner({ store, timeoutMs: 20_000, logger: { info() {}, error() {} }, handler: work });
      const ctx = { ...invocation, signal: hangUp, reason: (line) => lines.push(line), setRunStatus() {} };
      await run(ctx).catch(() => {});
      if (lines.length === 0) return "duplicate";
      const { ending } = findEndingLine(lines.join(""), ctx.invocationId);
      return ending.reason === "unavailable" ? "unavailable" : ending;
    },
  };
});
