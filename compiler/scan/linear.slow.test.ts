import { expect, test } from "vitest";
import { RANDOM } from "./examples/examples.js";
import { scanTexts } from "./scan.js";

// A megabyte of any of these would take a quadratic rule far past the test's time limit.
test.each([
  ...["a", "1", "1 ", "+1 ", " ", "@", "a@b.", "://", "://a:", "://${", "http://a?token=", "http://a/reset/"],
  ...["sk-", "sk-a.", "eyJaaaaaaaaa.", "-eyJ", "xoxb-", "SG.a", "glc_", "SECRET_ACCESS_KEY ", "AB12 "],
  ...["password", "password=", "password:a.", "password for a ", "token=a1", "Authorization: ", "curl -u a:"],
  `-----BEGIN ${"PRIVATE"} KEY-----\n`,
])("a secret after a megabyte of %j is still found", async (unit) => {
  const text = `${unit.repeat(2 ** 20 / unit.length)}\n\n. ${"sk"}_live_${RANDOM}`;
  const [findings] = await scanTexts([text]);
  expect(findings.at(-1)).toMatchObject({ rule: "api-key", end: text.length });
});
