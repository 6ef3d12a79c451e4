import { createHash } from "node:crypto";
import { brotliCompressSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cutToBytes, render } from "../../../fixtures/connect-simulator/render.js";
import { DEFAULTS, PROFILES } from "../../../fixtures/connect-simulator/switches.js";
import { endingLine, findEndingLine } from "./ending-line.js";
import { markerText, splitMarker } from "./marker.js";
import { manualObjective, readObjective } from "./objective.js";
import { packPrompt, restamp } from "./prompt.js";
import { manualTitle, titleQuery, titleReader, titleTemplate } from "./title.js";

const TICK = new Date("2027-03-01T09:00:00Z");
const cron = "0 9 * * *";
const TOKEN = "0123456789abcdef";
const stamp = { installation: "my-agent", slug: "digest", digest: `sha256:${"0".repeat(64)}`, enabled: true };
const fired = (text, switches = {}) => cutToBytes(render(text, +TICK, { ...DEFAULTS, ...switches }), 8000);
const noise = (bytes) => createHash("shake256", { outputLength: bytes }).update("seed").digest("base64");
const pack = (prompt, more = {}) => packPrompt({ prompt, guarded: false, stamp, cron, ...more });

const SIGNS = [
  "{",
  "}",
  "{{",
  "}}",
  "\\",
  "{\\{",
  "{{scheduled_at}}",
  "<!--",
  "-->",
  " -->",
  "\n",
  "\r\n",
  '"',
  " ",
  "$&",
  "\uFEFF",
];
const awkward = fc
  .array(fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...SIGNS) }, fc.string({ unit: "binary", maxLength: 4 })), {
    minLength: 1,
    maxLength: 20,
  })
  .map((parts) => parts.join(""));
const stamps = fc
  .record({ installation: awkward, environment: awkward, enabled: fc.boolean() })
  .map((fields) => ({ ...stamp, ...fields }));

describe("a stored prompt", () => {
  test.each(PROFILES)("comes back as authored after rendering, plain or compressed (%s)", (_, switches) => {
    const seen = new Set();
    fc.assert(
      fc.property(awkward, fc.constantFrom(1, 1, 2, 700), fc.boolean(), stamps, (piece, times, guarded, stamp) => {
        const prompt = piece.repeat(times).slice(0, 15_000).toWellFormed();
        const { text, compressed } = packPrompt({ prompt, guarded, stamp, cron });
        seen.add(compressed);
        const firing = { kind: "firing", prompt, guarded, stamp, cadence: { cron, timezone: "UTC" } };
        expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8000);
        expect(readObjective(fired(text, switches))).toEqual({
          ...firing,
          cause: { trigger: "schedule", scheduledAt: TICK },
        });
        expect(readObjective(manualObjective(text, TOKEN))).toEqual({
          ...firing,
          cause: { trigger: "manual", token: TOKEN },
        });
      }),
    );
    expect(seen.size).toBe(2);
  });

  test.each([
    ["text", (size) => "é".repeat(3000) + "x".repeat(size), (packed) => packed.compressed === false],
    [
      "compressed",
      (size) =>
        noise(6000)
          .slice(0, 4000 + size)
          .replace(/[a-m]/g, " $&"),
      (packed) => packed.text,
    ],
  ])("the longest that fits as %s has room for any later stamp", (_, promptOf, fits) => {
    let [size, tooLong] = [0, 4000];
    while (tooLong - size > 1) {
      const middle = (size + tooLong) >> 1;
      if (fits(pack(promptOf(middle), { guarded: true }))) size = middle;
      else tooLong = middle;
    }
    const time = "2027-03-01T09:00:00.000000000+05:30";
    const grown = { ...stamp, enabled: false, since: time, revision: { commit: "f".repeat(64), time } };
    const { text } = pack(promptOf(size), { guarded: true });
    expect(pack(promptOf(size), { guarded: true, stamp: grown }).text).toBe(restamp(text, grown));
    const objective = fired(restamp(text, grown), { timeSuffix: ".000000000+00:00" });
    expect(Buffer.byteLength(objective)).toBeGreaterThan(7990);
    expect(readObjective(objective)).toMatchObject({ prompt: promptOf(size), stamp: grown });
  });

  test("that an edit in Tilde left full, or without its marker, is not restamped", () => {
    for (const text of [pack("Go.").text.padEnd(8000, "x"), "Go."])
      expect(restamp(text, { ...stamp, enabled: false })).toBe(text);
  });

  test("that cannot fit says by how much", () => {
    expect(pack(noise(6000)).error).toMatch(
      /^Even compressed, the prompt and its marker are \d{3} bytes past Tilde's limit of 8000\./,
    );
    expect(pack("é".repeat(40_000)).error).toBe("The prompt is past the limit of 64 KiB.");
  });

  test("leaves labels out", () => {
    expect(pack("Go.", { stamp: { ...stamp, labels: { team: "ops" } } })).toEqual(pack("Go."));
  });
});

describe("an objective", () => {
  const { text } = pack("Go.");
  const compressed = (bytes) =>
    fired(markerText({ encoding: "brotli", at: "{{scheduled_at}}", stamp, cron })) +
    brotliCompressSync(bytes).toString("base64");

  test.each([
    ["a person's words", "Hello", "chat"],
    ["a marker that is quoted in passing", `What is this?\n${fired(text)}`, "chat"],
    ["a stored prompt that was never rendered", text, "unreadable"],
    ["a later version", fired(text).replace(" v1 ", " v2 "), "unreadable"],
    ["a damaged stamp", fired(text).replace('"slug"', '"snail"'), "unreadable"],
    ["a damaged cron", fired(text).replace("0 9 *", "0 99 *"), "unreadable"],
    ["an impossible time", fired(text).replace("T09", "T99"), "unreadable"],
    ["compressed bytes that were cut", compressed(noise(300)).slice(0, -8), "unreadable"],
    ["compressed bytes of the largest prompt", compressed(Buffer.alloc(65_536, "a")), "firing"],
    ["compressed bytes of one byte more", compressed(Buffer.alloc(65_537, "a")), "unreadable"],
    ["compressed bytes that are not text", compressed(Buffer.from([255])), "unreadable"],
    ["line ends that an editor changed", fired(text).replaceAll("\n", "\r\n"), "firing"],
  ])("with %s", (_, objective, kind) => {
    expect(readObjective(objective).kind).toBe(kind);
  });

  test("of a signal has no time", () => {
    expect(readObjective(render(text, undefined, DEFAULTS)).cause).toEqual({ trigger: "event" });
  });

  test("damaged anywhere, is read without a throw, and a stamp that is read can be written again", () => {
    const whole = fc.constantFrom(fired(text), compressed("Go."));
    fc.assert(
      fc.property(whole, fc.nat(220), fc.nat(6), awkward, (objective, at, cut, added) => {
        const damaged = objective.slice(0, at) + added + objective.slice(at + cut);
        if (at >= 23) expect(readObjective(damaged).kind).not.toBe("chat");
        const found = splitMarker(damaged);
        if (found) expect(splitMarker(markerText(found.marker))?.marker).toEqual(found.marker);
      }),
      { numRuns: 10 * fc.readConfigureGlobal().numRuns },
    );
  });
});

test("a title survives the cut, and tells apart slugs that a search would confuse", () => {
  const slugs = ["a_b", "a-b", "A-B", "a", `${"x".repeat(199)}1`, `${"x".repeat(199)}2`];
  for (const slug of slugs) {
    const titles = [fired(titleTemplate(slug)), manualTitle(slug, TICK, TOKEN)].map((title) => title.slice(0, 200));
    expect(titles.map(titleReader(slug))).toEqual([{ time: TICK }, { time: TICK, token: TOKEN }]);
    for (const title of titles)
      expect(
        slugs.filter((other) => title.includes(titleQuery(other, "2027-03")) || titleReader(other)(title)),
      ).toEqual([slug]);
  }
});

describe("an ending line", () => {
  const ending = { status: "failed", reason: "length", scheduledAt: TICK.toISOString() };
  const ids = { runId: "run-1", invocationId: "invocation-2" };
  const line = endingLine(ending, ids);

  test("is found amid reasoning, and the last counts", () => {
    const earlier = endingLine({ status: "completed" }, ids);
    expect(findEndingLine(`Let me think${earlier}again${line.trim()}more`, "invocation-2")).toEqual({
      ending,
      runId: "run-1",
    });
  });

  test("that a model edits, or copies from an earlier invocation, does not count", () => {
    const copied = endingLine({ status: "completed" }, { ...ids, invocationId: "invocation-1" });
    expect(findEndingLine(line + line.replace("failed", "completed") + copied, "invocation-2").ending).toEqual(ending);
  });
});
