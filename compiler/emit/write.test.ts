import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { tempFolder } from "../../fixtures/testing/project.js";
import { readManifest } from "../../runtime/model/read-manifest.js";
import { removeManifest, writeManifest } from "./write.js";

test.each([0, 1, 1001])("a manifest of %i routines is indented JSON, and reads back", async (count) => {
  const manifest = manifestOf(
    Array.from({ length: count }, (_, index) => ({ slug: `r${index}`, prompt: 'é\n  "routines": []' })),
  );
  const file = join(tempFolder(), "new/folder/m.json");
  await writeManifest(manifest, file);
  expect(readFileSync(file, "utf8")).toBe(`${JSON.stringify(manifest, null, 2)}\n`);
  expect(await readManifest(file)).toEqual(manifest);
});

test("an unchanged manifest is not written again, and a killed build's leftover goes", async () => {
  const folder = tempFolder({ ".m.json.1-a.tmp": "{" });
  utimesSync(join(folder, ".m.json.1-a.tmp"), 0, 0);
  const file = join(folder, "m.json");
  expect(await writeManifest(manifestOf([{ slug: "a" }]), file)).toBe(true);
  const { ino, mtimeMs } = statSync(file);
  expect(await writeManifest(manifestOf([{ slug: "a" }]), file)).toBe(false);
  expect(statSync(file)).toMatchObject({ ino, mtimeMs });
  expect(await writeManifest(manifestOf([{ slug: "b" }]), file)).toBe(true);
  expect(readdirSync(folder)).toEqual(["m.json"]);
});

test("a file that is not a manifest is neither replaced nor removed", async () => {
  const file = join(tempFolder({ "package.json": '{"name":"a"}' }), "package.json");
  await expect(writeManifest(manifestOf([]), file)).rejects.toThrow("is not a routines manifest");
  await expect(writeManifest(manifestOf([]), join(file, "m.json"))).rejects.toMatchObject({
    code: "manifest-unwritable",
  });
  removeManifest(file);
  expect(readFileSync(file, "utf8")).toBe('{"name":"a"}');
});
