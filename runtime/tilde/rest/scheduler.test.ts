import { describe } from "vitest";
import { restHarness } from "../../../fixtures/contracts/rest-harness.js";
import { schedulerContract } from "../../../fixtures/contracts/scheduler.js";
import { PROFILES } from "../../../fixtures/rest-simulator/switches.js";

describe.each(PROFILES)("with the %s switches", (_name, switches) => schedulerContract(() => restHarness(switches)));
