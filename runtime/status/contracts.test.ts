// The quick part of contracts.slow.test.ts.
import { describe } from "vitest";
import { connectHarness } from "../../fixtures/contracts/connect-harness.js";
import { healthContract } from "../../fixtures/contracts/health.js";
import { restHarness } from "../../fixtures/contracts/rest-harness.js";
import { zonesContract } from "../../fixtures/contracts/zones.js";

describe("on the Connect API", () => healthContract(() => connectHarness({})));
describe("on the REST API", () => zonesContract(() => restHarness({})));
