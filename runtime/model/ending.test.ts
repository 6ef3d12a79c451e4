import { expect, test } from "vitest";
import { endingText, parseEnding, parseEndingLine } from "./ending.js";

const scheduledAt = "2027-03-01T09:00:00.000Z";

test.each([
  { status: "failed", reason: "length", scheduledAt },
  { status: "skipped", reason: "not-due" },
  { status: "needs-interaction", scheduledAt },
  { status: "timed-out" },
])("%j is read back from a line, and from inside an error", (ending) => {
  const text = endingText(ending);
  expect([parseEndingLine(text), parseEnding(`agent said: ${text} (turn 4)`)]).toEqual([ending, ending]);
  expect(parseEndingLine(`I could write ${text}`)).toBeUndefined();
});

test("only a line of its own says that a run completed", () => {
  const text = endingText({ status: "completed", scheduledAt });
  expect([parseEndingLine(text), parseEnding(text)]).toEqual([{ status: "completed", scheduledAt }, undefined]);
});

test.each([
  ["routine-failed: The agent failed. Its log and the session have the detail.", { status: "failed" }],
  ["routine-skipped (late): It arrived too long after its tick.", { status: "skipped", reason: "late" }],
  ["routine-failed (constructor): A reason from a later release.", { status: "failed" }],
])("another release's %j is read", (text, ending) => {
  expect(parseEnding(text)).toEqual(ending);
});
