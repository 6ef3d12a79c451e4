import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../fixtures/testing/project.js";
import { compileRoutines } from "./index.js";
import { resolveSettings } from "./settings.js";

const withSettings = (routines) => JSON.stringify({ name: "top", openbot: { routines } });

test("the root is the first package with settings or an agent folder, else the nearest", () => {
  const rootFrom = (files, options = {}) => {
    const top = tempFolder({ "package.json": "{}", "cli/package.json": "{}", "cli/src/a": "", ...files });
    return resolveSettings(options, join(top, "cli/src")).settings.root.slice(top.length);
  };
  expect(rootFrom({ "configuration/agent/a": "" })).toBe("");
  expect(rootFrom({ "package.json": withSettings({}) })).toBe("");
  expect(rootFrom({ "bot/a": "" }, { agentDir: "bot" })).toBe("");
  expect(rootFrom({})).toBe("/cli");
  expect(rootFrom({ "configuration/agent/a": "" }, { root: "." })).toBe("/cli/src");
});

test("options override package.json, which overrides the defaults", () => {
  const root = tempFolder({
    "package.json": `\uFEFF${withSettings({ agentDir: ".\\bot\\", agentId: "a", outFile: "m.json" })}`,
  });
  expect(resolveSettings({ agentId: "b" }, root)).toEqual({
    settings: { root, agentDir: "bot", agentId: "b", installation: "top", outFile: join(root, "m.json") },
    problems: [],
  });
  expect(resolveSettings({}, tempFolder({ "package.json": "{}" })).settings).toMatchObject({
    agentDir: "configuration/agent",
    agentId: "factory",
    installation: "default",
  });
});

test.each([
  [withSettings({ agentdir: "x" }), '"agentdir" is not a setting.'],
  [withSettings({ agentId: "" }), "The setting agentId must be one line of text."],
  [withSettings({ installation: 7 }), "The setting installation must be one line of text."],
  [withSettings("bot"), '"openbot.routines" is not an object.'],
  [withSettings({ agentDir: "agent/subagents/a" }), "agentDir is agent/subagents/a, which is under subagents/."],
  [
    withSettings({ outFile: "configuration/agent/routines/m.json" }),
    "outFile is inside routines/, which holds source only.",
  ],
  [withSettings({ outFile: "out/" }), "outFile names a folder."],
  ["{", "package.json cannot be read as JSON."],
])("%s is refused", async (text, message) => {
  const result = await compileRoutines({ root: tempFolder({ "package.json": text }) });
  expect(result).toEqual({
    diagnostics: [expect.objectContaining({ code: "settings-invalid", file: "package.json", message })],
  });
});

test("a project with Eve's agent folder is told the setting", async () => {
  const { diagnostics } = await compileRoutines({ root: tempFolder({ "agent/schedules/a.md": "" }) });
  expect(diagnostics).toMatchObject([
    { code: "agent-dir-missing", hint: expect.stringContaining('"agentDir": "agent"') },
  ]);
});
