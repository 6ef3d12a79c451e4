import { createHash, type Hash, hash } from "node:crypto";
import canonicalize from "canonicalize";
import { byCodeUnit } from "../base/text.js";

function canonicalJson(value: object): string {
  return canonicalize(value) as string;
}

export function digestOfText(text: string): string {
  return `sha256:${hash("sha256", text)}`;
}

/** SHA-256 of the value's RFC 8785 JSON. */
export function digestOfJson(value: object): string {
  return digestOfText(canonicalJson(value));
}

/** Each routine's canonical JSON, for a watcher that digests nearly the same routines again and again. */
export type JsonMemo = WeakMap<object, Buffer>;

/** Equal to `digestOfJson`, but fed one routine at a time, so that no copy of every prompt is made. */
export function digestOfManifest(body: { routines: readonly object[] }, memo?: JsonMemo): string {
  const sha = createHash("sha256");
  const fields = Object.entries(body).filter(([, value]) => value !== undefined);
  sha.update("{");
  for (const [index, [key, value]] of fields.sort(([a], [b]) => byCodeUnit(a, b)).entries()) {
    sha.update(`${index > 0 ? "," : ""}${JSON.stringify(key)}:`);
    if (key === "routines") hashRoutines(sha, value, memo);
    else sha.update(canonicalJson(value));
  }
  return `sha256:${sha.update("}").digest("hex")}`;
}

function hashRoutines(sha: Hash, routines: readonly object[], memo: JsonMemo | undefined): void {
  sha.update("[");
  for (const [index, routine] of routines.entries()) {
    if (memo && !memo.has(routine)) memo.set(routine, Buffer.from(canonicalJson(routine)));
    if (index > 0) sha.update(",");
    sha.update(memo?.get(routine) ?? canonicalJson(routine));
  }
  sha.update("]");
}
