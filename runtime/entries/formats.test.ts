// The test vector of docs/formats.md. What a release has stored must go on matching, so those values never change.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodesOf, readPage } from "../../fixtures/testing/manual.js";
import { tempFolder } from "../../fixtures/testing/project.js";
import { deployTo, reach, startTilde } from "../../fixtures/testing/tilde.js";
import { Claims } from "../endpoint/claims.js";
import { fileRunStore } from "../run/stores/file.js";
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

test("claims have the documented keys and files", async () => {
  const folder = tempFolder();
  const claim = async () => {
    const claims = new Claims(fileRunStore(folder), "factory");
    await claims.turn(stored.id, "session-1", "message-1");
    await claims.tick(stored.id, "2027-03-01T09:00:00.000Z", 0);
    await claims.session("session-1", { transport: { sessionId: "session-1" } });
    return claims;
  };
  await (await claim()).giveUp();
  await (await claim()).commit();
  const files = readPage(PAGE)
    .match(/(?<=`)[a-z]+-[\da-f]{64}(?=`)/g)
    .map((key) => `${key}.claim`);
  expect(readdirSync(folder).sort()).toEqual(files.toSorted());
  const { value, expiresAt } = JSON.parse(readFileSync(join(folder, files.at(-1)), "utf8"));
  expect([JSON.parse(value), expiresAt > Date.now()]).toEqual([
    { token: expect.any(String), transport: { sessionId: "session-1" } },
    true,
  ]);
});
