import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CONNECT_FOLDER, generateConnectClient } from "../../../fixtures/generate-client.js";

const filesIn = (folder) =>
  readdirSync(join(folder, "generated"), { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .sort()
    .map((path) => [path, readFileSync(join(folder, "generated", path), "utf8")]);

test("the generated client is current", () => {
  const folder = mkdtempSync(join(tmpdir(), "connect-client-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  generateConnectClient(folder);
  expect(filesIn(folder)).toHaveLength(3);
  expect(filesIn(CONNECT_FOLDER)).toEqual(filesIn(folder));
});
