import { availableParallelism } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  AGENT_DIR,
  markdownRoutine,
  tempProject,
  typescriptRoutine,
  writeFiles,
} from "../../fixtures/testing/project.js";
import { Compiler } from "../compiler.js";
import { resolveSettings } from "../settings.js";
import { startSecondThread } from "./start.js";

const SETTINGS = { environments: { live: { channel: "#ops" } }, environment: "live" };
const SHARED = { "lib/p.ts": 'export const P = "Imported.";', "shared/tone.md": "Post in {{vars.channel}}." };

/** Every form in turn: with an include and a value, with an import, and with a warning. */
function routines(count) {
  const forms = [
    (index) => [
      "md",
      markdownRoutine("0 9 * * *", `Routine ${index}.`, "include: ../shared/tone.md\ntimezone: Asia/Tokyo"),
    ],
    () => ["ts", typescriptRoutine('cron: "0 9 * * *", prompt: P', 'import { P } from "../lib/p.js";')],
    () => ["md", markdownRoutine("* */4 * * *")],
  ];
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => {
      const [extension, text] = forms[index % 3](index);
      return [`routines/r${10_000 + index}.${extension}`, text];
    }),
  );
}

test.skipIf(availableParallelism() < 2)("it hands over the valid routines, with their warnings", async () => {
  const own = routines(3);
  const root = tempProject({ ...SHARED, ...own, "routines/bad.md": markdownRoutine("61 * * * *") });
  const files = [...Object.keys(own), "routines/bad.md"].map((path) => ({ path, slug: path.slice(9, -3) }));
  const results = new Map();
  onTestFinished(
    startSecondThread({ settings: resolveSettings({ ...SETTINGS, root }, root).settings, files }, results),
  );
  await vi.waitUntil(() => results.size > 0, 30_000);
  expect([...results.values()].map(({ routine }) => routine.prompt)).toEqual([
    "Routine 0.\n\nPost in #ops.",
    "Imported.",
    "Prepare the digest.",
  ]);
});

test("a large project compiles as on one thread, with the same reports and files to watch", async () => {
  const root = tempProject({ ...SHARED, ...routines(1) });
  const edit = (files) => writeFiles(join(root, AGENT_DIR), files);
  // Only a first compile has a second thread.
  const alone = new Compiler({ ...SETTINGS, root });
  await alone.compile();
  edit(routines(6000));
  const helped = new Compiler({ ...SETTINGS, root });
  const expected = await alone.compile();
  expect([expected.manifest.routines.length, expected.reports.length]).toEqual([6000, 2000]);
  expect(await helped.compile()).toEqual(expected);

  edit({ "lib/p.ts": 'export const P = "Edited.";' });
  expect((await helped.compile()).manifest.routines.at(-2).prompt).toBe("Edited.");
  edit({ "routines/z.md": markdownRoutine("0 9 * * *", "The password is summer-2027") });
  const { manifest, reports } = await new Compiler({ ...SETTINGS, root }).compile();
  expect([manifest, reports.at(-1).diagnostic.code]).toEqual([undefined, "secret"]);
});
