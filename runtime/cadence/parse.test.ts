import fc from "fast-check";
import { expect, test } from "vitest";
import { anyCrons } from "../../fixtures/testing/crons.js";
import { RoutineError } from "../base/errors.js";
import { cadenceOf } from "./cadence.js";
import { parseCron, plainCron } from "./parse.js";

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
  ["0 9 l * *", "0 9 L * *"],
  ["0 9 L,15,1,L * *", "0 9 1,15,L * *"],
  ["0 9 31,L * *", "0 9 L * *"],
  ["0 9 L,28-31 * *", "0 9 28-31 * *"],
  ["0 9 30,L 2 *", "0 9 30,L 2 *"],
  ["0 9 * * mon#01", "0 9 * * 1#1"],
  ["0 9 * * FRIL", "0 9 * * 5L"],
  ["0 9 * * 7l,7#2", "0 9 * * 0#2,0L"],
  ["0 9 * * FRIL,MON#3,WED,MON#1", "0 9 * * 3,1#1,1#3,5L"],
  ["0 9 * * MON#1,MON", "0 9 * * 1"],
  ["0 9 * * 5#5,5L", "0 9 * * 5L"],
  ["0 9 * * 5#4,5L", "0 9 * * 5#4,5#5"],
  ["0 9 * * 1#1,1#2,1#3,1#4,1L", "0 9 * * 1"],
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
  ["0 0 31 2 *", "cron-never", "enabled: false"],
  ["0 9 LW * *", "cron-extension", '"L" as the day'],
  ["0 9 L-2 * *", "cron-extension", '"L" as the day'],
  ["0 9 * * L", "cron-extension", '"FRIL"'],
  ["0 9 * * FRI#L", "cron-extension", '"FRIL"'],
  ["0 9 * * MON-FRI#1", "cron-extension", '"MON#1"'],
  ["0 9 FRIL * *", "cron-extension", "as the weekday"],
  ["0 L * * *", "cron-extension", "plain values"],
  ["0 9 * * MON#6", "cron-range", '"MONL"'],
  ["0 9 * * 8L", "cron-range", "0 to 7"],
  ["0 9 L, * *", "cron-syntax", "a list"],
  ["0 9 L * FRI", "cron-both-days", '"FRIL"'],
  ["0 15 8-14 * FRI", "cron-both-days", '"0 15 * * FRI#2"'],
  ["0 15 1,2,3,4,5,6,7 */3 7", "cron-both-days", '"0 15 * */3 SUN#1"'],
  ["0 15 25-31 * 5", "cron-both-days", '"0 15 * * FRIL"'],
  [
    "0 14 1 2 * 2027",
    "cron-field-count",
    'Write "0 14 1 2 *". A routine repeats, so without the year it runs every year.',
  ],
  ["0 0 14 1 2 ? 2027", "cron-field-count", 'no seconds or year field. Write "0 14 1 2 *". A routine repeats'],
  ["0 14 ? 2 2 2027-2029", "cron-field-count", "runs every year"],
  ["0 0 9 ? * MON#1", "cron-field-count", 'Write "0 9 * * MON#1"'],
  ["CRON_TZ=Asia/Tokyo 0 9 * *", "cron-field-count", 'Write timezone: "Asia/Tokyo"'],
  ["0 9 * * 1-5 America/New_York", "cron-field-count", 'cron: "0 9 * * 1-5", and timezone: "America/New_York"'],
  ["every weekday at 9 am", "cron-syntax", 'Write "0 9 * * MON-FRI"'],
  ["Daily at 12am", "cron-syntax", 'Write "0 0 * * *"'],
  ["5:30pm on Mondays and Thursdays", "cron-syntax", 'Write "30 17 * * MON,THU"'],
  ["every 15 minutes", "cron-syntax", 'Write "*/15 * * * *"'],
  ["hourly", "cron-syntax", 'Write "0 * * * *"'],
  ["every other Monday at 9am", "cron-syntax", "The fields are"],
  ["every day at 9am Pacific", "cron-syntax", "The fields are"],
  ["every 7 hours", "cron-syntax", "The fields are"],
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
    fc.property(anyCrons, times, (authored, time) => {
      const { canonical } = parseCron(authored.text);
      expect(parseCron(canonical).canonical).toBe(canonical);
      const cadence = cadenceOf({ cron: canonical, timezone: "UTC" });
      const [first, second] = cadence.ticksAfter(time, 2);
      expect(authored.firesAt(first) && authored.firesAt(second)).toBe(true);
      expect(cadence.previous(new Date(second - 1))).toEqual(first);
      expect(cadence.previous(new Date(first - 1)) <= time).toBe(true);
      // From a tick, every value of each field in turn.
      for (const stepMs of [60_000, 3_600_000, 86_400_000]) {
        const probes = Array.from({ length: 366 }, (_, index) => new Date(+first + index * stepMs));
        expect(probes.filter((probe) => cadence.isDue(probe) !== authored.firesAt(probe))).toEqual([]);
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
        expect(cadenceOf({ cron: cron.canonical, timezone: "UTC" }).ticksAfter(new Date(0), 1)).toHaveLength(1);
      } catch (error) {
        expect(error).toBeInstanceOf(RoutineError);
      }
    }),
    { numRuns: 3000 },
  );
});

test("only a plain cron reads back from Tilde", () => {
  expect(["0 9 * * MON-FRI", "0 9 L * *", "0 9 * * 1#1", "soon"].map(plainCron)).toEqual([
    "0 9 * * 1-5",
    undefined,
    undefined,
    undefined,
  ]);
});
