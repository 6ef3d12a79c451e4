// The run store's test vector in docs/formats.md. What a release has stored must go on matching.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readPage } from "../../fixtures/testing/manual.js";
import { tempFolder } from "../../fixtures/testing/project.js";
import { cadenceOf } from "../cadence/cadence.js";
import { Runs } from "./runs.js";
import { fileRunStore } from "./stores/file.js";

test("claims have the documented keys and files", async () => {
  const time = new Date("2027-03-01T09:00Z");
  vi.useFakeTimers({ toFake: ["Date"], now: +time + 45_000 });
  onTestFinished(() => vi.useRealTimers());
  const folder = tempFolder();
  const runs = new Runs({ store: fileRunStore(folder), logger: { info() {}, error() {} } });
  const admit = (identify) =>
    runs.admit(
      {
        kind: "firing",
        routineId: "4b7d3c5c-6134-462a-8075-5f8c5ac3ea16",
        sessionKey: "session-1",
        turnKey: ["session-1", "message-1"],
        text: "Prepare the digest.",
        identify,
      },
      { at: performance.now(), isCancelled: () => false, ids: {} },
    );
  await admit(() => Promise.reject(new Error("down")));
  const cadence = cadenceOf({ cron: "0 9 * * 1-5", timezone: "UTC" });
  const { turn } = await admit(async () => ({ trigger: "schedule", sessionId: "session-1", cadence, time }));
  const claims = () => readdirSync(folder).filter((name) => name.endsWith(".claim"));
  const live = claims();
  turn.end({ status: "completed" });
  await turn.ended;

  const documented = readPage("docs/formats.md").match(/(?<=`)[a-z]+-[\da-f]{64}(?=`)/g);
  expect(new Set([...live, ...claims()])).toEqual(new Set(documented.map((key) => `${key}.claim`)));
  const session = claims().find((name) => name.startsWith("session-"));
  const { value, expiresAt } = JSON.parse(readFileSync(join(folder, session), "utf8"));
  expect([JSON.parse(value), expiresAt > Date.now()]).toMatchObject([
    { token: expect.any(String), transport: { sessionId: "session-1" } },
    true,
  ]);
  expect(value).not.toContain("Prepare");
});
