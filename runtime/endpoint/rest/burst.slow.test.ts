import { expect, test } from "vitest";
import { burst, LIMITERS } from "../../../fixtures/bench/burst.js";
import { tempFolder } from "../../../fixtures/testing/project.js";
import { fileRunStore } from "../../entries/endpoint.js";

test.each(Object.keys(LIMITERS))(
  "500 ticks at once, limited to 100 requests by %s, each run once, at three calls a tick or fewer",
  { timeout: 120_000 },
  async (name) => {
    const { slugs, callsPerTick } = await burst(500, LIMITERS[name](100), fileRunStore(tempFolder()));
    expect([slugs.length, new Set(slugs).size]).toEqual([500, 500]);
    expect(callsPerTick).toBeLessThanOrEqual(3);
  },
);
