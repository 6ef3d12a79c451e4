// Health and zones on both APIs, with each answer to each thing that Tilde's contracts leave unknown.
import { describe } from "vitest";
import { PROFILES as CONNECT } from "../../fixtures/connect-simulator/switches.js";
import { connectHarness } from "../../fixtures/contracts/connect-harness.js";
import { healthContract } from "../../fixtures/contracts/health.js";
import { mishapsContract } from "../../fixtures/contracts/mishaps.js";
import { restHarness } from "../../fixtures/contracts/rest-harness.js";
import { zonesContract } from "../../fixtures/contracts/zones.js";
import { PROFILES as REST } from "../../fixtures/rest-simulator/switches.js";

describe.each([
  ...CONNECT.map(([name, switches]) => ["Connect", name, () => connectHarness(switches)]),
  ...REST.map(([name, switches]) => ["REST", name, () => restHarness(switches)]),
])("on the %s API with the %s switches", (_api, _name, startHarness) => {
  healthContract(startHarness);
  zonesContract(startHarness);
  mishapsContract(startHarness);
});
