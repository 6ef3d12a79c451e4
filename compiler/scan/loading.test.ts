import { expect, test, vi } from "vitest";
import { GITHUB_TOKEN } from "../../fixtures/testing/compile.js";
import { scanTexts } from "./scan.js";

const { loaded, noting } = vi.hoisted(() => {
  const loaded = [];
  return { loaded, noting: (name) => (load) => load().finally(() => loaded.push(name)) };
});
vi.mock("libphonenumber-js/min", (load) => noting("phones")(load));
vi.mock("card-validator", (load) => noting("cards")(load));
vi.mock("ibantools", (load) => noting("ibans")(load));
vi.mock("@secretlint/secretlint-rule-preset-recommend", (load) => noting("secretlint")(load));

test("a library is loaded by its first candidate, and not before", async () => {
  for (const [text, libraries] of [
    ["By 2027-03-01 09:00, mail support@acme.io the +12.5% from https://acme.io/tickets/48211?view=key.", []],
    ["+44 20 7123 4958", ["phones"]],
    ["4111 1111 1111 1111", ["cards"]],
    ["GB29NWBK60161331926819", ["ibans"]],
    [GITHUB_TOKEN, ["secretlint"]],
  ]) {
    await scanTexts([text]);
    expect(loaded.splice(0)).toEqual(libraries);
  }
});
