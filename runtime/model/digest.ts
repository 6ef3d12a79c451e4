import { createHash, hash } from "node:crypto";
import canonicalize from "canonicalize";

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
  const opening = '"routines":[';
  const frame = canonicalJson({ ...body, routines: [] });
  const inside = frame.indexOf(opening) + opening.length;
  const sha = createHash("sha256").update(frame.slice(0, inside));
  body.routines.forEach((routine, index) => {
    if (memo && !memo.has(routine)) memo.set(routine, Buffer.from(canonicalJson(routine)));
    if (index > 0) sha.update(",");
    sha.update(memo?.get(routine) ?? canonicalJson(routine));
  });
  return `sha256:${sha.update(frame.slice(inside)).digest("hex")}`;
}
