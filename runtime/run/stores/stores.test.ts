import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Redis as Upstash } from "@upstash/redis";
import { Redis } from "ioredis";
import { createClient } from "redis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PACKAGE_ROOT, startProcess } from "../../../fixtures/testing/cli.js";
import { PROGRAMS } from "../../../fixtures/testing/programs.js";
import { tempFolder } from "../../../fixtures/testing/project.js";
import { startRedis, startUpstash } from "../../../fixtures/testing/redis.js";
import { fileRunStore } from "./file.js";
import { redisRunStore } from "./redis.js";

/** Each gives a way to open another instance's store on the same data, and a count of what is kept. */
const STORES = {
  async files() {
    const folder = tempFolder();
    return {
      open: () => fileRunStore(folder),
      size: () => readdirSync(folder).filter((name) => name.endsWith(".claim")).length,
    };
  },
  async "node-redis"() {
    const client = await createClient(await startRedis())
      .on("error", () => {})
      .connect();
    onTestFinished(() => client.destroy());
    return { open: () => redisRunStore(client), size: () => client.dbSize() };
  },
  async ioredis() {
    const client = new Redis((await startRedis()).url).on("error", () => {});
    onTestFinished(() => client.disconnect());
    return { open: () => redisRunStore(client), size: () => client.dbsize() };
  },
  async Upstash() {
    const client = new Upstash(await startUpstash());
    return { open: () => redisRunStore(client), size: () => client.dbsize() };
  },
};

for (const [name, start] of Object.entries(STORES)) {
  describe.skipIf(name !== "files" && !PROGRAMS["redis-server"])(name, () => {
    const winners = async (open, key, ttlMs) => {
      const won = await Promise.all(
        Array.from({ length: 20 }, (_, index) => open().claim(key, `${ttlMs}-${index}`, ttlMs)),
      );
      return won.flatMap((isWon, index) => (isWon ? `${ttlMs}-${index}` : []));
    };

    test("of many claims at once, one wins, and all read its value", async () => {
      const { open } = await start();
      expect(await winners(open, "a", 60_000)).toEqual([await open().read("a")]);
      expect(await open().read("b")).toBeUndefined();
    });

    test("an expired claim is gone, and again one of many takes its place", async () => {
      const { open } = await start();
      const keys = Array.from({ length: 20 }, (_, index) => `k${index}`);
      for (const key of keys) await open().claim(key, "old", 30);
      await setTimeout(60);
      expect(await open().read("k0")).toBeUndefined();
      for (const key of keys) expect(await winners(open, key, 60_000)).toEqual([await open().read(key)]);
    });

    test("a value comes back as the text that it was", async () => {
      const store = (await start()).open();
      const values = ['{"token": "é"}', "7", "null", "OK"];
      for (const [index, value] of values.entries()) await store.claim(`k${index}`, value, 60_000);
      expect(await Promise.all(values.map((_, index) => store.read(`k${index}`)))).toEqual(values);
    });

    test("only its holder releases a claim", async () => {
      const store = (await start()).open();
      await store.claim("a", "mine", 60_000);
      await store.release("a", "theirs");
      expect(await store.claim("a", "next", 60_000)).toBe(false);
      await store.release("a", "mine");
      await store.release("a", "mine");
      expect(await store.claim("a", "next", 60_000)).toBe(true);
    });

    test("it does not grow without bound", async () => {
      const { open, size } = await start();
      for (let index = 0; index < 30; index++) await open().claim(`k${index}`, "v", 30);
      await setTimeout(60);
      await open().claim("fresh", "v", 60_000);
      await vi.waitFor(async () => expect(await size()).toBe(1), { timeout: 10_000 });
    });
  });
}

test("a file store leaves other files alone, and counts a claim that a crash left empty", async () => {
  const folder = tempFolder({ "notes.txt": "", "a.claim": "" });
  expect(await fileRunStore(folder).claim("a", "v", 1)).toBe(false);
  await setTimeout(50);
  expect(readdirSync(folder).sort()).toEqual(["a.claim", "notes.txt"]);
});

test("a file store is refused where it could not keep its promise", () => {
  const folder = tempFolder();
  writeFileSync(join(folder, "file"), "");
  expect(() => fileRunStore(join(folder, "file/runs"))).toThrow("cannot write");
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("VERCEL", "1");
  expect(() => fileRunStore(folder)).toThrow("serverless");
});

test("a Redis client of an unknown kind is refused at once", () => {
  for (const client of [undefined, { eval() {}, get() {} }, Promise.resolve(createClient())])
    expect(() => redisRunStore(client)).toThrow("takes a node-redis, ioredis or @upstash/redis client");
});

test.skipIf(!PROGRAMS.strace)("a file store's long claim is on disk, with its name, before it is granted", async () => {
  const folder = tempFolder();
  const script = `import { fileRunStore } from "./runtime/run/stores/file.ts";
    await fileRunStore(${JSON.stringify(folder)}).claim("gate", "v", 86_400_000); console.log("granted");`;
  const trace = join(tempFolder(), "trace");
  const options = ["-f", "--seccomp-bpf", "-y", "-o", trace, "-e", "trace=fsync,fdatasync,link,linkat,write"];
  const node = [process.execPath, "--import", "tsx", "--input-type=module", "-e", script];
  await startProcess(PROGRAMS.strace, [...options, ...node], { cwd: PACKAGE_ROOT }).done;
  expect(readFileSync(trace, "utf8").match(/sync(?=\()|gate\.claim|granted/g)).toEqual([
    "sync",
    "gate.claim",
    "sync",
    "granted",
  ]);
});
