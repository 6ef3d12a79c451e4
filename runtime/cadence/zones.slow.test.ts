import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { clockOf } from "../../fixtures/testing/cadence-oracle.js";
import { checkZone } from "../../fixtures/testing/cadence-property.js";
import { cadenceOf } from "./cadence.js";
import { zoneOf } from "./zone.js";
import { canonicalZone } from "./zone-name.js";

const DAY = 86_400_000;
const ZONES = Intl.supportedValuesOf("timeZone").filter((zone) => /^(?!Etc).+\//.test(zone));

test.each(ZONES)("in %s, the ticks, the cover and the spares agree with the oracle", (zone) => {
  checkZone(zone, Number(process.env.RUNS ?? 4));
});

test.each(ZONES)(
  "in %s, a daily routine costs at most one spare a run, and none if the clocks never change",
  (timezone) => {
    const changes = zoneOf(timezone).changesBetween(Date.UTC(2027, 0), Date.UTC(2100, 0));
    for (let hour = 0; hour < 24; hour++) {
      const { sparesPerMonth, runsPerMonth } = cadenceOf({ cron: `0 ${hour} * * *`, timezone });
      expect(sparesPerMonth).toBe(changes.length > 0 ? runsPerMonth : 0);
    }
  },
);

test.each(["Africa/Casablanca", "Asia/Gaza", "Africa/Cairo"])(
  "no change of the clocks in %s falls between probes",
  (zone) => {
    const clock = clockOf(zone);
    const days = Array.from({ length: 73 * 365 }, (_, index) => Date.UTC(2027, 0, 1 + index));
    const changes = zoneOf(zone).changesBetween(days[0] + 1, days.at(-1) + DAY + 1);
    expect(changes).toHaveLength(days.filter((day) => clock(day + DAY) - clock(day) !== DAY).length);
  },
);

test("every Area/Location name in the list keeps its spelling, or is one that this Node lacks", () => {
  const listed = Object.keys(createRequire(import.meta.url)("tzdata").zones).filter((name) =>
    /^(?!Etc).+\//.test(name),
  );
  expect(listed).toEqual(expect.arrayContaining(ZONES));
  for (const name of listed) {
    try {
      expect(canonicalZone(name.toUpperCase())).toBe(name);
    } catch (error) {
      expect(error.message).toContain("has no data for");
    }
  }
});
