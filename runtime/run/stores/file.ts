import { hash, randomUUID } from "node:crypto";
import {
  linkSync,
  mkdirSync,
  readFile as readWithCallback,
  rmSync,
  writeFileSync,
  writeFile as writeWithCallback,
} from "node:fs";
import { link, mkdir, open, opendir, rm, stat, unlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { RoutineError, systemCode } from "../../base/errors.js";
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import type { RunStore } from "./run-store.js";

// A turn waits for several of these, and those of node:fs/promises take longer.
const [readFile, writeFile] = [promisify(readWithCallback), promisify(writeWithCallback)];

/** Set where each instance has a disk of its own, which it loses. */
const SERVERLESS = [
  "VERCEL",
  "AWS_LAMBDA_FUNCTION_NAME",
  "NETLIFY",
  "K_SERVICE",
  "FUNCTIONS_WORKER_RUNTIME",
  "DENO_DEPLOYMENT_ID",
];
/** The folder may be shared, so a sweep touches only files with these endings. */
const [CLAIM, SCRATCH] = [".claim", ".claim-scratch"];
/** For a claim that a power cut left empty. It may stand for a turn that started. */
const DAMAGED_TTL_MS = 8 * DAY_MS;

interface Claim {
  value: string;
  expiresAt: number;
}

/** A store for any number of processes on one machine. A claim is one file, made whole by a hard link. */
export function fileRunStore(path: string): RunStore {
  const folder = resolve(path);
  requireLastingDisk(folder);
  let sweptAt = 0;

  const fileOf = (key: string): string => join(folder, encodeURIComponent(key) + CLAIM);

  async function sweep(): Promise<void> {
    for await (const { name } of await opendir(folder)) {
      const file = join(folder, name);
      if (name.endsWith(CLAIM)) await removeIfExpired(file).catch(() => {});
      else if (name.endsWith(SCRATCH) && Date.now() - (await modifiedAt(file)) > HOUR_MS)
        await rm(file, { force: true });
    }
  }

  return {
    async claim(key, value, ttlMs, { durable: flush = true } = {}) {
      if (Date.now() - sweptAt > HOUR_MS) {
        sweptAt = Date.now();
        // Housekeeping: what it misses, the next one gets.
        sweep().catch(() => {});
      }
      const [file, scratch] = [fileOf(key), join(folder, randomUUID() + SCRATCH)];
      const create = (): Promise<boolean> => unlessTaken(link(scratch, file));
      const write = (): Promise<void> =>
        writeFile(scratch, JSON.stringify({ value, expiresAt: Date.now() + ttlMs } satisfies Claim), { flush });
      try {
        // A cleaner may have removed the folder while it was empty.
        await write().catch(() => mkdir(folder, { recursive: true }).then(write));
        const won = (await create()) || ((await removeIfExpired(file)) && (await create()));
        if (won && flush) await syncFolder(folder);
        return won;
      } finally {
        // Not waited for: a sweep removes what this leaves.
        unlink(scratch).catch(() => {});
      }
    },

    async read(key) {
      const claim = await readClaim(fileOf(key));
      return claim && claim.expiresAt > Date.now() ? claim.value : undefined;
    },

    async release(key, value) {
      if ((await this.read(key)) === value) await rm(fileOf(key), { force: true });
    },
  };
}

function requireLastingDisk(folder: string): void {
  const platform = SERVERLESS.find((name) => process.env[name]);
  if (platform) {
    const message = `fileRunStore cannot keep a turn from starting twice on a serverless platform (${platform} is set).`;
    throw new RoutineError("store-serverless", message, "Use redisRunStore.");
  }
  const [probe, linked] = [join(folder, randomUUID() + SCRATCH), join(folder, randomUUID() + SCRATCH)];
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(probe, "");
    linkSync(probe, linked);
    for (const file of [probe, linked]) rmSync(file);
  } catch (error) {
    const hint = "Give it a writable folder on a local disk that has hard links.";
    throw new RoutineError("store-unwritable", `fileRunStore cannot write to ${folder} (${systemCode(error)}).`, hint);
  }
}

/** Puts a claim's name on disk, and with it those of all earlier claims. Windows cannot sync a folder. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

async function readClaim(file: string): Promise<Claim | undefined> {
  try {
    return JSON.parse(await readFile(file, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError) return { value: "", expiresAt: (await modifiedAt(file)) + DAMAGED_TTL_MS };
    if (systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** False if the claim still holds. */
async function removeIfExpired(file: string): Promise<boolean> {
  const claim = await readClaim(file);
  if (!claim) return true;
  if (claim.expiresAt > Date.now()) return false;
  // Two processes can see one expired claim, and the slower would remove its successor. So only one may remove it.
  const permit = `${file}.${hash("sha256", JSON.stringify(claim)).slice(0, 16)}${SCRATCH}`;
  if (await unlessTaken(writeFile(permit, "", { flag: "wx" }))) {
    await rm(file, { force: true });
    return true;
  }
  // Another process is removing it. If that is a sweep, the key is about to be free.
  for (let wait = 0; wait < 100 && (await readClaim(file))?.expiresAt === claim.expiresAt; wait++)
    await new Promise((done) => setTimeout(done, 5));
  return true;
}

function modifiedAt(file: string): Promise<number> {
  return stat(file).then(
    ({ mtimeMs }) => mtimeMs,
    () => 0,
  );
}

function unlessTaken(creation: Promise<void>): Promise<boolean> {
  return creation.then(
    () => true,
    (error) => (systemCode(error) === "EEXIST" ? false : Promise.reject(error)),
  );
}
