import { test } from "vitest";
import { expectConvergence } from "../../../fixtures/contracts/convergence.js";
import { restHarness } from "../../../fixtures/contracts/rest-harness.js";
import { expectStopsToHold } from "../../../fixtures/contracts/stops.js";
import { PROFILES } from "../../../fixtures/rest-simulator/switches.js";

test.each(PROFILES)("with the %s switches, one clean deploy converges after any history", async (_name, switches) => {
  await expectConvergence(await restHarness(switches), Number(process.env.RUNS ?? 50));
});

test.each(PROFILES)("with the %s switches, only resume undoes a stop, through any renames", async (_name, switches) => {
  await expectStopsToHold(await restHarness(switches), Number(process.env.RUNS ?? 50));
});
