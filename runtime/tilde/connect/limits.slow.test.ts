import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { constants, createBrotliCompress } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { ACCOUNT } from "../../../fixtures/connect-simulator/state.js";
import { listen } from "../../../fixtures/listen.js";
import { PACKAGE_ROOT, runCli, succeed } from "../../../fixtures/testing/cli.js";
import { markdownRoutine, tempFolder, tempProject } from "../../../fixtures/testing/project.js";
import { markerText } from "./marker.js";

const MIB = 1024 * 1024;
const env = { NODE_OPTIONS: "--max-old-space-size=1024" };
const TIME = "2027-01-04T09:00:00Z";

/** A JSON list of just so many bytes. */
function* listOf(field, itemAt, bytes) {
  const opening = `{"${field}":[${JSON.stringify(itemAt(0))}`;
  let left = bytes - opening.length - 2;
  yield opening;
  for (let index = 1; left > 20_000; index++) {
    const item = `,${JSON.stringify(itemAt(index))}`;
    left -= item.length;
    yield item;
  }
  yield `${" ".repeat(left)}]}`;
}

const filler = "Water the plants. ".repeat(440);
const { agentId } = ACCOUNT;
const LISTS = {
  ListAgents: ["agents", (index) => (index ? { id: `${index}`, name: filler } : { id: agentId, name: "factory" })],
  ListRoutines: [
    "routines",
    (index) => ({
      id: `${index}`,
      agentId,
      name: `by hand ${index}`,
      prompt: filler,
      createdAt: TIME,
      updatedAt: TIME,
    }),
  ],
};

test.each(
  [
    ["ListAgents", 16],
    ["ListRoutines", 256],
  ].flatMap(([method, limit]) => [
    [method, limit * MIB, "create +a"],
    [method, limit * MIB + 1, `past the limit of ${limit} MiB`],
    [method, Number.POSITIVE_INFINITY, `past the limit of ${limit} MiB`],
  ]),
)("a reply to %s of %d bytes, with no length stated", { timeout: 180_000 }, async (method, bytes, words) => {
  const server = await listen(async (request, response) => {
    const called = request.url.split("/").at(-1);
    const { search } = JSON.parse(`${await buffer(request)}`);
    response.setHeader("content-type", "application/json");
    if (called === "ListAgents" && !search) return void response.end("{}");
    const chunks = listOf(...LISTS[called], called === method ? bytes : 10_000);
    await pipeline(Readable.from(chunks), response).catch(() => {});
  });
  onTestFinished(() => server.close());
  const cwd = tempProject({ "routines/a.md": markdownRoutine("0 9 * * *", "Prepare the digest.") });
  await runCli(["build"], { cwd });
  const { code, stdout, stderr } = await runCli(["deploy", "--dry-run"], {
    cwd,
    env: { ...env, TILDE_URL: server.url },
  });
  expect([code, (stdout.slice(0, 2000) + stderr).slice(0, 4000)]).toEqual([
    words.startsWith("past") ? 1 : 0,
    expect.stringMatching(words),
  ]);
});

const RUN = `
  import { readFileSync } from "node:fs";
  import { fileRunStore, routineRunner } from "${PACKAGE_ROOT}dist/endpoint.js";
  let result = "refused";
  const handler = () => void (result = "ran");
  const run = routineRunner({ handler, store: fileRunStore("store"), logger: { info() {}, error() {} } });
  await run({
    objective: readFileSync("objective", "utf8"),
    runId: "run", invocationId: "invocation", threadId: "thread", agentId: "agent",
    participants: [{ agentId: "agent" }],
    signal: new AbortController().signal,
    setRunStatus() {},
    reason() {},
  }).catch(() => {});
  console.log(result);`;

const marker = (encoding) =>
  markerText({
    encoding,
    at: `manual:${"0".repeat(16)}`,
    stamp: { installation: "my-agent", slug: "a", digest: `sha256:${"0".repeat(64)}`, enabled: true },
    cron: "0 9 * * *",
  });

/** With a stamp of so many characters after its opening brace. */
function withStamp(length) {
  const [stamp] = /\{.*\}/.exec(marker("text"));
  return `${marker("text").replace("{", `{${" ".repeat(length - stamp.length + 1)}`)}Go.`;
}

async function withPrompt(bytes) {
  const chunks = Array.from({ length: Math.ceil(bytes / MIB) }, (_, index) => Math.min(MIB, bytes - index * MIB));
  const brotli = createBrotliCompress({ params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
  const text = Readable.from(chunks).map((size) => Buffer.alloc(size, "a"));
  return marker("brotli") + (await buffer(text.pipe(brotli))).toString("base64");
}

test.each([
  ["stamp", 8000, "ran"],
  ["stamp", 8001, "refused"],
  ["stamp", 32 * MIB, "refused"],
  ["prompt", 65_536, "ran"],
  ["prompt", 65_537, "refused"],
  ["prompt", 1024 * MIB, "refused"],
])("a marker with a %s of %d bytes: %s", { timeout: 120_000 }, async (part, size, result) => {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "objective"), part === "stamp" ? withStamp(size) : await withPrompt(size));
  const args = ["--max-old-space-size=128", "--input-type=module", "--eval", RUN];
  expect(await succeed(process.execPath, args, { cwd })).toBe(`${result}\n`);
});
