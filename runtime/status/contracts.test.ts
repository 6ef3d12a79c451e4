import { describe } from "vitest";
import { connectHarness } from "../../fixtures/contracts/connect-harness.js";
import { healthContract } from "../../fixtures/contracts/health.js";
import { restHarness } from "../../fixtures/contracts/rest-harness.js";
import { zonesContract } from "../../fixtures/contracts/zones.js";

describe.each([
  ["Connect", connectHarness],
  ["REST", restHarness],
])("on the %s API", (_api, harness) => {
  healthContract(() => harness({}));
  zonesContract(() => harness({}));
});
