import { test } from "vitest";
import { PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { connectHarness } from "../../../fixtures/contracts/connect-harness.js";
import { expectConvergence } from "../../../fixtures/contracts/convergence.js";

test.each(PROFILES)("with the %s switches, one clean deploy converges after any history", async (_name, switches) => {
  await expectConvergence(await connectHarness(switches), Number(process.env.RUNS ?? 50));
});
