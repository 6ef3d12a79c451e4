import type { RunStore } from "./run-store.js";

// Each client has an `eval`, with arguments of its own. The other member is one that only that client has.
interface NodeRedis {
  evalSha: unknown;
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
}

interface IoRedis {
  defineCommand: unknown;
  eval(script: string, keyCount: number, ...args: string[]): Promise<unknown>;
}

interface UpstashRedis {
  createScript: unknown;
  eval(script: string, keys: string[], args: string[]): Promise<unknown>;
}

type Evaluate = (script: string, key: string, args: string[]) => Promise<unknown>;

// A client that reconnects may send a claim twice, and must not lose to itself.
const CLAIM = `if redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", ARGV[2]) or redis.call("GET", KEYS[1]) == ARGV[1] then return 1 end return 0`;
// Upstash's client parses a reply that looks like JSON, which the "=" prevents. A script also keeps a read off replicas.
const READ = `local value = redis.call("GET", KEYS[1]) return value and "=" .. value`;
const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

/** A store for any number of instances, on a node-redis, ioredis or Upstash client that you connect and close. */
export function redisRunStore(
  client: NodeRedis | IoRedis | UpstashRedis,
  { prefix = "openbot-routines:" }: { prefix?: string } = {},
): RunStore {
  const evaluate = evaluatorOf(client);
  const run = (script: string, key: string, ...args: string[]): Promise<unknown> =>
    evaluate(script, prefix + key, args);
  return {
    claim: async (key, value, ttlMs) => Number(await run(CLAIM, key, value, `${Math.ceil(ttlMs)}`)) === 1,
    read: async (key) => (await run(READ, key))?.toString().slice(1),
    async release(key, value) {
      await run(RELEASE, key, value);
    },
  };
}

function evaluatorOf(client: NodeRedis | IoRedis | UpstashRedis): Evaluate {
  // Not `in`, which does not see through a proxy such as @vercel/kv's.
  const has = <Client>(member: keyof Client): Client | undefined =>
    typeof client?.eval === "function" && typeof (client as Client)[member] === "function"
      ? (client as Client)
      : undefined;
  const [io, upstash, node] = [
    has<IoRedis>("defineCommand"),
    has<UpstashRedis>("createScript"),
    has<NodeRedis>("evalSha"),
  ];
  if (io) return (script, key, args) => io.eval(script, 1, key, ...args);
  if (upstash) return (script, key, args) => upstash.eval(script, [key], args);
  if (node) return (script, key, args) => node.eval(script, { keys: [key], arguments: args });
  throw new TypeError(
    "redisRunStore takes a node-redis, ioredis or @upstash/redis client. For another, implement RunStore.",
  );
}
