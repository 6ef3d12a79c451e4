import fc from "fast-check";
import { expect, test } from "vitest";
import { anyCrons } from "../../fixtures/testing/crons.js";
import { cadenceOf } from "./cadence.js";
import { parseCron } from "./parse.js";
import { cronWarnings } from "./warnings.js";

const sameCron = ({ hint }) => /"([^"]+)"\.$/.exec(hint)[1];
const ticksOf = (cron, days) =>
  cadenceOf({ cron: parseCron(cron).canonical, timezone: "UTC" })
    .ticksBetween(new Date(Date.UTC(2028, 0)), new Date(Date.UTC(2028, 0, days)))
    .map(Number)
    .join();

test.each([
  ["* */4 * * *", '"0 */4 * * *"', "0-59 */4 * * *"],
  ["* 9 * * 1-5", '"0 9 * * 1-5"', "0-59 9 * * 1-5"],
  ["0 * 1 * *", '"0 9 1 * *"', "0 0-23 1 * *"],
  ["0 9 * */3 *", '"0 9 1 */3 *"', "0 9 1-31 */3 *"],
  ["0 14 * * MON/2", '"0 14 * * MON#1,MON#3"', "0 14 * * SUN,MON,WED,FRI"],
  ["0 14 * * */2", "cannot skip weeks", "0 14 * * SUN,TUE,THU,SAT"],
  ["0 9 28-31 * *", '"0 9 L * *"', "0 9 28,29,30,31 * *"],
  ["0 9 31 * *", '"0 9 L * *"', "0 9 31 1,3,5,7,8,10,12 *"],
  ["0 9 15,30 * *", '"0 9 15,L * *"', "0 9 15,30 1-12 *"],
  ["0 9 * * FRI#5", '"0 9 * * FRIL"', "0 9 * 1-12 FRI#5"],
  ["*/45 * * * *", "divides 60", "0,45 * * * *"],
  ["0 */5 * * *", "divides 24", "0 0,5,10,15,20 * * *"],
  ["0 9 */14 * *", "name a weekday", "0 9 1,15,29 * *"],
  ["0 9 1 */5 *", "divides 12", "0 9 1 1,6,11 *"],
])("%j gets a warning that says %s, and %j gets none", (cron, advice, same) => {
  const warnings = cronWarnings(parseCron(cron));
  expect(warnings).toEqual([expect.objectContaining({ code: "cron-doubtful", hint: expect.stringContaining(advice) })]);
  expect(sameCron(warnings[0])).toBe(same);
  expect(cronWarnings(parseCron(same))).toEqual([]);
  expect(ticksOf(same, 366)).toBe(ticksOf(cron, 366));
});

test.each([
  "* * * * *",
  "* 9-17 * * 1-5",
  "*/15 */6 * * *",
  "0 * * * 1-5",
  "0 9 * * 1-5/2",
  "0 9 * * */1",
  "0 9 */2 * *",
  "0 9 1 */3 *",
  "0 9 * 12 *",
  "0 9 31 12 *",
  "0 9 1,15,L * *",
  "0 9 * * MON#1",
])("%j gets no warning", (cron) => {
  expect(cronWarnings(parseCron(cron))).toEqual([]);
});

test("following the hints ends every warning, and keeps the ticks", () => {
  fc.assert(
    fc.property(anyCrons, ({ text }) => {
      let cron = text;
      for (let round = 0; round < 5 && cronWarnings(parseCron(cron)).length > 0; round++)
        cron = sameCron(cronWarnings(parseCron(cron))[0]);
      expect(cronWarnings(parseCron(cron))).toEqual([]);
      if (parseCron(cron).canonical !== parseCron(text).canonical) expect(ticksOf(cron, 366)).toBe(ticksOf(text, 366));
    }),
    { numRuns: 1000 },
  );
});
