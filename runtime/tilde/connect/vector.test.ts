// The test vector of docs/formats.md. What a release has stored must go on matching, so those values never change.
import { fromJson, toJson } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { deployToConnect, startConnect } from "../../../fixtures/testing/connect.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { nodesOf, readPage } from "../../../fixtures/testing/manual.js";
import { findEndingLine } from "./ending-line.js";
import { RoutineSchema } from "./generated/tilde/management/v1/management_pb.js";
import { unpackBody } from "./prompt.js";
import { manualTitle, manualToken } from "./title.js";

const PAGE = "docs/formats.md";
const block = (mark) => nodesOf(PAGE).find(({ meta }) => meta === mark).value;
const stored = JSON.parse(block("connect"));
const manifest = manifestOf([{ slug: "daily-digest" }]);

test("the documented routine is what a deploy stores", async () => {
  const tilde = await startConnect({ now: Date.parse("2027-02-26T12:00:00Z") });
  await deployToConnect(tilde, manifest);
  expect(toJson(RoutineSchema, tilde.routine("daily-digest"))).toMatchObject(stored);
});

test("the documented routine is owned, and needs no write", async () => {
  const tilde = await startConnect();
  tilde.add({ ...stored, trigger: fromJson(RoutineSchema, stored).trigger });
  expect((await deployToConnect(tilde, manifest)).actions).toMatchObject([{ action: "no-op", slug: "daily-digest" }]);
});

test("the documented encodings, guard line, title and ending line hold", () => {
  const rows = [...readPage(PAGE).matchAll(/^\| `(text|brotli)` \|.*\| `(.+)` \| `(.+)` \|$/gm)];
  expect(rows).toHaveLength(2);
  for (const [, encoding, prompt, body] of rows) expect(unpackBody(encoding, body).prompt).toBe(prompt);
  expect(manualTitle("daily-digest", new Date("2027-03-01T09:30Z"), manualToken("routine-1", "key-1"))).toBe(
    block("title"),
  );
  expect(unpackBody("text", `${block("guard")}\n\nGo.`)).toEqual({ prompt: "Go.", guarded: true });
  expect(findEndingLine(block("ending"), "invocation-1")).toEqual({
    runId: "run-1",
    ending: { status: "completed", scheduledAt: "2027-03-01T09:00:00.000Z" },
  });
});
