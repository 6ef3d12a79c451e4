import { expect, test } from "vitest";
import { PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { connectHarness } from "../../../fixtures/contracts/connect-harness.js";
import { expectConvergence } from "../../../fixtures/contracts/convergence.js";
import { expectStopsToHold } from "../../../fixtures/contracts/stops.js";
import { deployToConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";

test.each(PROFILES)("with the %s switches, one clean deploy converges after any history", async (_name, switches) => {
  await expectConvergence(await connectHarness(switches), Number(process.env.RUNS ?? 50));
});

test("the lists before writes do not grow in number with the deploy", async () => {
  const tilde = await startConnect({ now: Date.parse("2027-01-04T08:30:00Z") });
  const many = (prompt) => manifestOf(Array.from({ length: 1000 }, (_, index) => ({ slug: `r${index}`, prompt })));
  await deployToConnect(tilde, many("One."));
  tilde.calls = [];
  expect((await deployToConnect(tilde, many("Two."))).ok).toBe(true);
  expect(tilde.calls.filter(({ operation }) => operation === "ListRoutines").length).toBeLessThanOrEqual(20);
});

test.each(PROFILES)("with the %s switches, only resume undoes a stop, through any renames", async (_name, switches) => {
  await expectStopsToHold(await connectHarness(switches), Number(process.env.RUNS ?? 50));
});
