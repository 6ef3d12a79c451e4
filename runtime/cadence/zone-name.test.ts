import { createRequire } from "node:module";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { canonicalZone } from "./zone-name.js";

test("what the compiler calls loads no cron library, and for UTC no list of zones", async () => {
  const entryPoints = ["parse", "warnings", "zone-name"].map((name) => `${import.meta.dirname}/${name}.ts`);
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    platform: "node",
    format: "esm",
    outdir: "out",
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((path) => /cron-parser|luxon|cronstrue|tzdata/.test(path))).toEqual([]);
  const isListLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes("tzdata"));
  canonicalZone("UTC");
  expect(isListLoaded()).toBe(false);
  canonicalZone("Asia/Tokyo");
  expect(isListLoaded()).toBe(true);
});

test.each([
  ["utc", "UTC"],
  ["Etc/UTC", "UTC"],
  [" america/new_york ", "America/New_York"],
  ["ASIA/KOLKATA", "Asia/Kolkata"],
  ["Asia/Calcutta", "Asia/Calcutta"],
  ["europe/kyiv", "Europe/Kyiv"],
  ["america/argentina/buenos_aires", "America/Argentina/Buenos_Aires"],
  ["us/eastern", "US/Eastern"],
])("%j is spelled %j", (text, name) => {
  expect(canonicalZone(text)).toBe(name);
});

test.each([
  ["EST", 'Did you mean "America/New_York"?'],
  ["cet", '"Europe/Paris"'],
  ["PST8PDT", '"America/Los_Angeles"'],
  ["IST", '"Asia/Kolkata" or "Asia/Jerusalem" or "Europe/Dublin"'],
  ["GMT", '"UTC" or "Europe/London"'],
  ["Pacific Standard Time", '"America/Los_Angeles"'],
  ["+05:30", '"Asia/Kolkata"'],
  ["UTC+5.5", '"Asia/Kolkata"'],
  ["GMT-0800", '"America/Los_Angeles"'],
  ["Etc/GMT+5", '"America/New_York"'],
  ["New York", '"America/New_York"'],
  ["America/Los Angeles", '"America/Los_Angeles"'],
  ["Europe/Tokyo", '"Asia/Tokyo"'],
  ["Japan", '"Asia/Tokyo"'],
  ["Europe/Berln", '"Europe/Berlin"'],
  ["Asia/Mumbai", "a city that has your clocks"],
  ["", "a city that has your clocks"],
  ["__proto__", "a city that has your clocks"],
])("%j is refused, with the hint %j", (text, hint) => {
  expect(() => canonicalZone(text)).toThrow(
    expect.objectContaining({ code: "timezone", hint: expect.stringContaining(hint) }),
  );
});

test("a megabyte of text is refused in one short line", () => {
  expect(() => canonicalZone("a/\u001b\n".repeat(250_000))).toThrow(/^\P{Cc}{80,200}$/u);
});
