import fc from "fast-check";
import { expect, test } from "vitest";
import { anyCrons } from "../../fixtures/testing/crons.js";
import { tempFolder } from "../../fixtures/testing/project.js";
import { typeErrors } from "../../fixtures/testing/typecheck.js";
import { parseCron } from "../cadence/parse.js";

function isAccepted(cron) {
  try {
    return Boolean(parseCron(cron));
  } catch {
    return false;
  }
}

test('the types take every "L" and "#" that the compiler does, and explain the others', () => {
  const noise = fc.string({ unit: fc.constantFrom(..."00157,#Ll", "fRi"), minLength: 1, maxLength: 4 });
  const odd = fc.sample(noise, 1500).flatMap((text) => [`0 9 ${text} * *`, `0 9 * * ${text}`]);
  const written = [
    ...fc.sample(anyCrons, 100).map(({ text }) => text),
    ...odd,
    "0 9 * * 00#005,000l",
    "0 9 * JUL MON#1",
  ];
  const accepted = [...new Set(written)].filter((cron) => /[L#]/i.test(cron) && isAccepted(cron));
  expect(accepted.length).toBeGreaterThan(50);
  const refused = [
    ["0 9 * * MON#6", "#1 to #5"],
    ["0 9 * * L", "Unknown name 'L'"],
    ["0 9 FRIL * *", "takes 1 to 31, or L"],
    ["0 9 L * MON#1", "not both"],
  ];
  const crons = [...refused.map(([cron]) => cron), ...accepted];
  const head = `import type { CheckedCron } from ${JSON.stringify(`${import.meta.dirname}/literal.js`)};`;
  const lines = crons.map((cron, index) => `export const c${index}: CheckedCron<"${cron}"> = "${cron}";`);
  const errors = typeErrors(tempFolder({ "a.mts": [head, ...lines].join("\n") }), ["a.mts"]);
  expect(errors.map(([, line, message]) => [crons[line - 2], message])).toEqual(
    refused.map(([cron, words]) => [cron, expect.stringContaining(words)]),
  );
});
