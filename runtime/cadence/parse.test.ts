import fc from "fast-check";
import { expect, test } from "vitest";
import { authoredCrons } from "../../fixtures/testing/crons.js";
import { RoutineError } from "../base/errors.js";
import { describeCron } from "./describe.js";
import { parseCron } from "./parse.js";
import { graceMs, isTick, lastTick, scheduledTick, ticksAfter } from "./ticks.js";

test.each([
  ["0 9 * * MON-FRI", "0 9 * * 1-5"],
  ["00 09 * * mon,Tue,3,4,5", "0 9 * * 1-5"],
  [" 0\t9  *\u00a0* 1-5 ", "0 9 * * 1-5"],
  ["0 9 * * 0,7", "0 9 * * 0"],
  ["0,0 9 * * 7", "0 9 * * 0"],
  ["0 9 * * SAT-SUN", "0 9 * * 0,6"],
  ["0 9 * * 0-7", "0 9 * * *"],
  ["0 9 * * MON/2", "0 9 * * 0,1,3,5"],
  ["5/15 * * * *", "5,20,35,50 * * * *"],
  ["0,15,30,45 0-23/6 * jan/3 *", "*/15 */6 * */3 *"],
  ["*/45 * * * *", "0,45 * * * *"],
  ["*/60 */24 1-31 * *", "0 0 * * *"],
  ["0 0 29 2 *", "0 0 29 2 *"],
  ["0 0 31 JUL *", "0 0 31 7 *"],
  ["0 0 * * WED", "0 0 * * 3"],
])("%j is %j", (text, canonical) => {
  expect(parseCron(text).canonical).toBe(canonical);
});

test.each([
  ["", "cron-field-count", "The fields are"],
  ["0 9 * *", "cron-field-count", 'Write "0 9 * * *"'],
  ["0 0 9 * * 1-5", "cron-field-count", 'Routines have no seconds field. Write "0 9 * * 1-5".'],
  ["0 9 * * 1, 3", "cron-field-count", 'Write "0 9 * * 1,3"'],
  ["0 9 * * * 2027", "cron-field-count", "no year field"],
  ["TZ=Europe/Paris 0 9 * * *", "cron-field-count", 'cron: "0 9 * * *", and timezone: "Europe/Paris"'],
  ["@daily", "cron-macro", 'Write "0 0 * * *"'],
  ["@reboot", "cron-macro", "The fields are"],
  ["H 9 * * *", "cron-extension", "plain values"],
  ["0 9 15W * *", "cron-extension", "plain values"],
  ["0 9 ? * 1", "cron-extension", 'Write "*"'],
  ["0 9 30 2 *", "cron-never", "1 to 29"],
  ["0 9 31 4,6 *", "cron-never", "1 to 30"],
  ["0 22-2 * * *", "cron-wrapped-range", 'Write "0-2,22,23"'],
  ["0 9 * * FRI-MON", "cron-wrapped-range", 'Write "0,1,5,6"'],
  ["*/90 * * * *", "cron-step", "two routines"],
  ["*/120 * * * *", "cron-step", '"0 */2" as the minute and hour'],
  ["0 9 * * ? *", "cron-field-count", 'no year field. Write "0 9 * * *"'],
  ["0 0 9 ? * MON-FRI", "cron-field-count", 'Write "0 9 * * MON-FRI"'],
  ["0 0 9 ? * 2-6", "cron-field-count", "write weekdays by name"],
  ["9 * * 1-5", "cron-field-count", "The fields are"],
  ["*/30 * * * * *", "cron-field-count", "The fields are"],
  ["*/0 * * * *", "cron-step", "1 to 60"],
  ["0 9 1-7 * MON", "cron-both-days", '"0 9 1-7 * *" or "0 9 * * MON"'],
  ["0 9 */1 * MON", "cron-both-days", "Keep one"],
  ["0 24 * * *", "cron-range", "Midnight is hour 0"],
  ["0 9 0 * *", "cron-range", "1 to 31"],
  ["0 9 * * Monday", "cron-name", '"MON"'],
  ["0 9 * April *", "cron-name", '"APR"'],
  ["0 9 * * 1–5", "cron-syntax", "plain hyphen"],
  ["0, 9 * * *", "cron-syntax", "a list"],
  [`${"0,".repeat(300)}0 9 * * *`, "cron-too-long", "The fields are"],
])("%j is refused as %s", (text, code, hint) => {
  expect(() => parseCron(text)).toThrow(expect.objectContaining({ code, hint: expect.stringContaining(hint) }));
});

test("the canonical cron has the authored ticks, and is its own canonical form", () => {
  const times = fc.date({ min: new Date("2027-01-01"), max: new Date("2031-01-01"), noInvalidDate: true });
  fc.assert(
    fc.property(authoredCrons, times, (authored, time) => {
      const { canonical } = parseCron(authored.text);
      expect(parseCron(canonical).canonical).toBe(canonical);
      const [first, second] = ticksAfter(canonical, time, 2);
      expect(authored.firesAt(first) && authored.firesAt(second)).toBe(true);
      expect(lastTick(canonical, new Date(second - 1))).toEqual(first);
      expect(lastTick(canonical, new Date(first - 1)) <= time).toBe(true);
      // From a tick, every value of each field in turn.
      for (const stepMs of [60_000, 3_600_000, 86_400_000]) {
        const probes = Array.from({ length: 366 }, (_, index) => new Date(+first + index * stepMs));
        expect(probes.filter((probe) => isTick(canonical, probe) !== authored.firesAt(probe))).toEqual([]);
      }
    }),
  );
});

test("any text is a cron or a refusal of ours", () => {
  const field = fc.string({ unit: fc.constantFrom(..."0123579*,-/LW#?H", "MON", "sun", "feb", "é"), maxLength: 4 });
  fc.assert(
    fc.property(field, fc.nat(4), (text, index) => {
      try {
        const cron = parseCron(["*", "*", "*", "*", "*"].with(index, text).join(" "));
        expect(ticksAfter(cron.canonical, new Date(0), 1)).toHaveLength(1);
      } catch (error) {
        expect(error).toBeInstanceOf(RoutineError);
      }
    }),
    { numRuns: 3000 },
  );
});

test("a start a few seconds early belongs to the coming tick", () => {
  const tick = new Date("2027-01-04T09:00:00Z");
  expect(scheduledTick("0 9 * * *", new Date("2027-01-04T08:59:57Z"))).toEqual(tick);
  expect(scheduledTick("0 9 * * *", new Date("2027-01-04T15:00:00Z"))).toEqual(tick);
  expect([graceMs("0 9 * * *", tick), graceMs("* * * * *", tick)]).toEqual([12 * 3_600_000, 300_000]);
});

test("a cadence in words says UTC", () => {
  expect(describeCron("0 9 * * MON-FRI")).toBe("At 09:00, Monday through Friday (UTC)");
  expect(describeCron("30 6 * * *")).toBe("At 06:30, every day (UTC)");
});
