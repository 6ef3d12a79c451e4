import { describe } from "vitest";
import { PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { connectHarness } from "../../../fixtures/contracts/connect-harness.js";
import { deployGuards } from "../../../fixtures/contracts/deploy-guards.js";
import { schedulerContract } from "../../../fixtures/contracts/scheduler.js";

describe.each(PROFILES)("with the %s switches", (_name, switches) => schedulerContract(() => connectHarness(switches)));

describe("a deploy's guards", () => deployGuards(() => connectHarness({})));
