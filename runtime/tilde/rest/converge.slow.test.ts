import { test } from "vitest";
import { expectConvergence } from "../../../fixtures/contracts/convergence.js";
import { restHarness } from "../../../fixtures/contracts/rest-harness.js";
import { PROFILES } from "../../../fixtures/rest-simulator/switches.js";

test.each(PROFILES)("with the %s switches, one clean deploy converges after any history", async (_name, switches) => {
  await expectConvergence(await restHarness(switches), Number(process.env.RUNS ?? 50));
});
