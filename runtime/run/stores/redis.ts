import type { RunStore } from "./run-store.js";

interface NodeRedis {
  get(key: string): Promise<unknown>;
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
}

interface IoRedis {
  call: unknown;
  get(key: string): Promise<unknown>;
  eval(script: string, keyCount: number, ...args: string[]): Promise<unknown>;
}

// A client that reconnects may send a claim twice, and must not lose to itself.
const CLAIM = `if redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", ARGV[2]) or redis.call("GET", KEYS[1]) == ARGV[1] then return 1 end return 0`;
const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

/** A store for any number of instances, on a node-redis or ioredis client that you connect and close. */
export function redisRunStore(
  client: NodeRedis | IoRedis,
  { prefix = "openbot-routines:" }: { prefix?: string } = {},
): RunStore {
  if (typeof client?.eval !== "function") throw new TypeError("redisRunStore takes a node-redis or ioredis client.");
  const run = (script: string, key: string, ...args: string[]): Promise<unknown> =>
    "call" in client
      ? client.eval(script, 1, prefix + key, ...args)
      : client.eval(script, { keys: [prefix + key], arguments: args });
  return {
    claim: async (key, value, ttlMs) => Number(await run(CLAIM, key, value, `${Math.ceil(ttlMs)}`)) === 1,
    read: async (key) => (await client.get(prefix + key))?.toString(),
    async release(key, value) {
      await run(RELEASE, key, value);
    },
  };
}
