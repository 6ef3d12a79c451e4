import { hash, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { open, opendir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RoutineError, systemCode } from "../../base/errors.js";
import { DAY_MS, HOUR_MS } from "../../base/time.js";
import type { RunStore } from "./run-store.js";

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

/**
 * A store for any number of processes on one machine. A claim is one file, made whole by a hard link.
 * Only waits for the disk are asynchronous. The other calls take less time than a trip to the thread pool does.
 */
export function fileRunStore(path: string): RunStore {
  const folder = resolve(path);
  requireLastingDisk(folder);
  let sweptAt = 0;

  const fileOf = (key: string): string => join(folder, encodeURIComponent(key) + CLAIM);

  /** A scratch file's age is by the disk's clock alone, so that ours being ahead cannot remove one that is in use. */
  async function sweep(): Promise<void> {
    for await (const { name } of await opendir(folder)) {
      const file = join(folder, name);
      if (name.endsWith(CLAIM)) await removeIfExpired(file).catch(() => {});
      else if (name.endsWith(SCRATCH) && modifiedAt(folder) - modifiedAt(file) > HOUR_MS) remove(file);
    }
  }

  return {
    async claim(key, value, ttlMs, { durable = true } = {}) {
      if (Date.now() - sweptAt > HOUR_MS) {
        sweptAt = Date.now();
        // Housekeeping: what it misses, the next one gets.
        sweep().catch(() => {});
      }
      const [file, scratch] = [fileOf(key), join(folder, randomUUID() + SCRATCH)];
      const create = (): boolean => unlessTaken(() => linkSync(scratch, file));
      const content = JSON.stringify({ value, expiresAt: Date.now() + ttlMs } satisfies Claim);
      // A cleaner may have removed the folder while it was empty.
      if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
      try {
        if (durable) await writeFile(scratch, content, { flush: true });
        else writeFileSync(scratch, content);
        const won = create() || ((await removeIfExpired(file)) && create());
        if (won && durable) await syncFolder(folder);
        return won;
      } finally {
        remove(scratch);
      }
    },

    async read(key) {
      const claim = readClaim(fileOf(key));
      return claim && claim.expiresAt > Date.now() ? claim.value : undefined;
    },

    async release(key, value) {
      if ((await this.read(key)) === value) remove(fileOf(key));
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
    for (const file of [probe, linked]) remove(file);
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

function readClaim(file: string): Claim | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError) return { value: "", expiresAt: modifiedAt(file) + DAMAGED_TTL_MS };
    if (systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** False if the claim still holds. */
async function removeIfExpired(file: string): Promise<boolean> {
  const claim = readClaim(file);
  if (!claim) return true;
  if (claim.expiresAt > Date.now()) return false;
  // Two processes can see one expired claim, and the slower would remove its successor. So only one may remove it.
  const permit = `${file}.${hash("sha256", JSON.stringify(claim)).slice(0, 16)}${SCRATCH}`;
  if (unlessTaken(() => writeFileSync(permit, "", { flag: "wx" }))) {
    remove(file);
    return true;
  }
  // Another process is removing it. If that is a sweep, the key is about to be free.
  for (let wait = 0; wait < 100 && readClaim(file)?.expiresAt === claim.expiresAt; wait++) await sleep(5);
  return true;
}

function modifiedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function remove(file: string): void {
  try {
    unlinkSync(file);
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw error;
  }
}

function unlessTaken(create: () => void): boolean {
  try {
    create();
    return true;
  } catch (error) {
    if (systemCode(error) === "EEXIST") return false;
    throw error;
  }
}
