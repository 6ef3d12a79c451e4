import { createHash, type Hash, hash } from "node:crypto";
import canonicalize from "canonicalize";
import { byCodeUnit } from "../base/text.js";

function canonicalJson(value: object): string {
  return canonicalize(value) as string;
}

export function digestOfText(text: string): string {
  return `sha256:${hash("sha256", text)}`;
}

/** Flat, but for its labels. */
interface Labelled {
  labels: Record<string, string>;
}

/** With its keys in order, a value's own JSON is canonical, and takes half the time. Labels such as "10" may not be. */
function routineJson(routine: Labelled): string {
  const names = Object.keys(routine.labels);
  if (names.some((name, index) => name < (names[index - 1] ?? ""))) return canonicalJson(routine);
  const sorted: Record<string, unknown> = {};
  for (const key of Object.keys(routine).sort()) sorted[key] = routine[key as keyof Labelled];
  return JSON.stringify(sorted);
}

/** SHA-256 of the RFC 8785 JSON of a routine's fields. */
export function digestOfRoutine<Fields extends Labelled>(fields: Fields): string {
  return digestOfText(routineJson(fields));
}

/** Each routine's canonical JSON, for a watcher that digests nearly the same routines again and again. */
export type JsonMemo = WeakMap<object, Buffer>;

/** SHA-256 of the RFC 8785 JSON, fed one routine at a time, so that no copy of every prompt is made. */
export function digestOfManifest(body: { routines: readonly Labelled[] }, memo?: JsonMemo): string {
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

function hashRoutines(sha: Hash, routines: readonly Labelled[], memo: JsonMemo | undefined): void {
  sha.update("[");
  for (const [index, routine] of routines.entries()) {
    if (memo && !memo.has(routine)) memo.set(routine, Buffer.from(routineJson(routine)));
    if (index > 0) sha.update(",");
    sha.update(memo?.get(routine) ?? routineJson(routine));
  }
  sha.update("]");
}
