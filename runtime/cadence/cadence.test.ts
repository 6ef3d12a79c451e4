import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkZone } from "../../fixtures/testing/cadence-property.js";
import { cadenceOf } from "./cadence.js";

const NEW_YORK = "America/New_York";
const at = (text) => new Date(`${text}Z`);
const of = (cron, timezone = "UTC") => cadenceOf({ cron, timezone });

describe("clock changes", () => {
  test.each([
    ["a skipped time runs later", "30 2 * * *", NEW_YORK, "2027-03-14T07:10", ["03-14T07:30", "03-15T06:30"]],
    ["by half an hour", "15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00", ["10-02T15:45", "10-03T15:15"]],
    ["or on the next date", "30 23 * * 6", "America/Nuuk", "2027-03-27T00:00", ["03-28T01:30", "04-04T00:30"]],
    ["no instant runs twice", "30 2,3 * * *", NEW_YORK, "2027-03-14T00:00", ["03-14T07:30", "03-15T06:30"]],
    ["a repeated time runs once", "30 1 * * *", NEW_YORK, "2027-11-07T00:00", ["11-07T05:30", "11-08T06:30"]],
    ["also seen from between the two", "30 1 * * *", NEW_YORK, "2027-11-07T06:10", ["11-08T06:30"]],
    ["unless the hour is *", "30 * * * *", NEW_YORK, "2027-11-07T05:00", ["11-07T05:30", "11-07T06:30", "11-07T07:30"]],
    ["midnight can be skipped", "0 0 * * *", "America/Santiago", "2027-09-04T12:00", ["09-05T04:00", "09-06T03:00"]],
  ])("%s", (_, cron, zone, from, ticks) => {
    expect(of(cron, zone).ticksAfter(at(from), ticks.length)).toEqual(ticks.map((tick) => at(`2027-${tick}`)));
  });
});

test.each([
  ["0 9 * * 1-5", "UTC", "0 9 * * 1-5", 22, 0],
  ["0 9 * * 1-5", NEW_YORK, "0 13,14 * * 1-5", 22, 22],
  ["0 9 * * 1-5", "Asia/Kolkata", "30 3 * * 1-5", 22, 0],
  ["0 8 * * 1-5", "Asia/Tokyo", "0 23 * * 0-4", 22, 0],
  ["0 2 2 * *", "Asia/Kolkata", "30 20 1 * *", 1, 0],
  ["0 2 1 1 *", "Asia/Kolkata", "30 20 31 12 *", 0.083, 0],
  ["0 2 1 * *", "Asia/Kolkata", "30 20 28-31 * *", 1, 2.4],
  ["*/5 * * * *", "Europe/London", "*/5 * * * *", 8766, 0],
  ["30 * * * *", "America/Nuuk", "30 * * * *", 730, 0],
  ["0 9 * 7 *", NEW_YORK, "0 13 * 7 *", 2.6, 0],
  // In some years, 10 March is before the clocks change, and in others after.
  ["0 9 10 3 *", NEW_YORK, "0 13,14 10 3 *", 0.083, 0.083],
  ["0 9 * * *", "Africa/Casablanca", "0 8,9 * * *", 30, 30],
  ["45 9 * * *", "Australia/Lord_Howe", "15,45 22,23 * * *", 30, 91],
  ["0 9 L * *", "UTC", "0 9 28-31 * *", 1, 2.4],
  ["0 9 L 1,3 *", "UTC", "0 9 31 1,3 *", 0.17, 0],
  ["0 20 L * *", "America/Bogota", "0 1 1 * *", 1, 0],
  ["0 9 * * 1#1", "UTC", "0 9 * * 1", 1, 3.3],
  ["0 9 * * 1#1,2#1,3#1", "UTC", "0 9 1-7 * *", 3, 4],
])("%s in %s has the cover %s", (cron, zone, cover, runsPerMonth, sparesPerMonth) => {
  const cadence = of(cron, zone);
  expect([cadence.cover, cadence.runsPerMonth, cadence.sparesPerMonth, cadence.hasSpares]).toEqual([
    cover,
    runsPerMonth,
    sparesPerMonth,
    sparesPerMonth > 0,
  ]);
});

test("the cover does not depend on the date", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: at("2091-07-01T00:00") });
  onTestFinished(() => vi.useRealTimers());
  vi.resetModules();
  const later = await import("./cadence.js");
  for (const timezone of [NEW_YORK, "Africa/Casablanca"])
    expect(later.cadenceOf({ cron: "0 9 10 3 *", timezone }).cover).toBe(of("0 9 10 3 *", timezone).cover);
});

test.each([
  "UTC",
  NEW_YORK,
  "America/Nuuk",
  "America/Santiago",
  "Australia/Lord_Howe",
  "Africa/Casablanca",
  "Pacific/Chatham",
  "Pacific/Kiritimati",
])("in %s, the ticks, the cover and the spares agree with the oracle", (zone) => {
  checkZone(zone, Number(process.env.RUNS ?? 6));
});

test("a tick that is decades off is found from either side", () => {
  const cadence = of("0 9 * 2 1#5", "Europe/Paris");
  const time = at("2080-01-01T00:00");
  expect([cadence.previous(time), cadence.next(time)]).toEqual([at("2072-02-29T08:00"), at("2112-02-29T08:00")]);
});

test("a start stands for the cover's last firing, or for one a few seconds ahead", () => {
  const cadence = of("0 9 * * *", NEW_YORK);
  const [spare, tick] = [at("2027-01-04T13:00"), at("2027-01-04T14:00")];
  expect(
    ["13:00:02", "13:59:00", "13:59:57", "20:00:00"].map((time) => cadence.firingOf(at(`2027-01-04T${time}`))),
  ).toEqual([
    { time: spare, isSpare: true },
    { time: spare, isSpare: true },
    { time: tick, isSpare: false },
    { time: tick, isSpare: false },
  ]);
  expect(of("0 9 * * *").firingOf(at("2027-01-04T08:59:57")).time).toEqual(at("2027-01-04T09:00"));
  expect(of("0 9 * * *").firingOf(at("2027-01-04T15:00")).time).toEqual(at("2027-01-04T09:00"));
});

test("a spare that starts late may be the catch-up for a tick that is in time, and is this cadence's", () => {
  const owed = (time, since) => of("0 9 * * *", NEW_YORK).firingOf(at(time), since && at(since)).catchesUp;
  expect(owed("2027-07-05T14:30")).toEqual(at("2027-07-05T13:00"));
  expect(owed("2027-07-05T14:00:20")).toBeUndefined();
  expect(owed("2027-07-06T01:01")).toBeUndefined();
  expect(owed("2027-07-05T14:30", "2027-07-05T13:10")).toBeUndefined();
});

test("a start from before the cadence took effect is for its own minute", () => {
  const firing = of("0 9 * * *", NEW_YORK).firingOf(at("2027-01-04T13:20:02"), at("2027-01-04T13:20:30"));
  expect(firing).toEqual({ time: at("2027-01-04T13:20"), isSpare: false });
});

test("the grace is half the gap to the next tick, not to the next spare, and at least five minutes", () => {
  const tick = at("2027-07-05T13:00");
  expect([of("0 9 * * *", NEW_YORK).graceMs(tick), of("* * * * *").graceMs(tick)]).toEqual([12 * 3_600_000, 300_000]);
});

test.each([
  ["0 9 * * 1-5", "UTC", "At 09:00, Monday through Friday (UTC)"],
  ["30 6 * * *", "UTC", "At 06:30, every day (UTC)"],
  ["0 9 L * *", "Asia/Kolkata", "At 09:00, on the last day of the month (Asia/Kolkata)"],
  ["0 9 * * 1#1", NEW_YORK, "At 09:00, on the first Monday of the month (America/New_York)"],
  ["0 9 * * 5L", "UTC", "At 09:00, on the last Friday of the month (UTC)"],
])("%s in %s is, in words, %s", (cron, zone, words) => {
  expect(of(cron, zone).describe()).toBe(words);
});

test.each([
  ["UTC", "Mon 2027-01-04 20:00 UTC"],
  ["Europe/London", "Mon 2027-01-04 20:00 Europe/London"],
  [NEW_YORK, "Mon 2027-01-04 15:00 America/New_York (20:00 UTC)"],
  ["Asia/Kolkata", "Tue 2027-01-05 01:30 Asia/Kolkata (Mon 20:00 UTC)"],
])("a time in %s is shown as %s", (zone, text) => {
  expect(of("0 9 * * *", zone).format(at("2027-01-04T20:00"))).toBe(text);
});

test("the local time of a tick has the zone's weekday and date", () => {
  expect(of("0 8 * * *", "Asia/Tokyo").local(at("2027-01-03T23:00"))).toEqual({
    weekday: "Monday",
    date: "2027-01-04",
    time: "08:00",
  });
});

test("a zone that this Node lacks, and a time that is none, are errors", () => {
  expect(() => of("0 9 * * *", "Europe/Atlantis")).toThrow(
    expect.objectContaining({
      code: "timezone",
      message: expect.stringContaining('no data for the time zone "Europe/Atlantis"'),
    }),
  );
  expect(() => of("0 9 * * *").next(new Date("soon"))).toThrow(RangeError);
});
