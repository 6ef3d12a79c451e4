// The test vector of docs/formats.md. What a release has stored must go on matching, so those values never change.
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodesOf, readPage } from "../../fixtures/testing/manual.js";
import { tempFolder } from "../../fixtures/testing/project.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { runIdOf } from "../tilde/rest/ids.js";
import { planRoutines, readManifest } from "./deploy.js";

const PAGE = "docs/formats.md";
const block = (mark) => nodesOf(PAGE).find(({ meta }) => meta?.startsWith(mark)).value;
const manifest = () => readManifest(join(tempFolder({ "manifest.json": block("equals=") }), "manifest.json"));
const stored = JSON.parse(block("stored"));

test("the documented manifest deploys as the documented routine", async () => {
  const tilde = await startTilde();
  await deployTo(tilde, await manifest());
  expect(tilde.routine("daily-digest")).toMatchObject(stored);
  expect(readPage(PAGE)).toContain(runIdOf(stored.id, "key-1"));
});

test("the documented routine is owned, and needs no write", async () => {
  const tilde = await startTilde();
  const { id, ...fields } = stored;
  tilde.add(fields, id);
  expect((await planRoutines(await manifest(), reach(tilde))).actions).toEqual([
    { action: "no-op", id, slug: "daily-digest" },
  ]);
});
