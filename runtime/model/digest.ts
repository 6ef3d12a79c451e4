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

/** Equal to `digestOfJson`, but fed one routine at a time, so that no copy of every prompt is made. */
export function digestOfManifest(body: { routines: readonly object[] }): string {
  const opening = '"routines":[';
  const frame = canonicalJson({ ...body, routines: [] });
  const inside = frame.indexOf(opening) + opening.length;
  const sha = createHash("sha256").update(frame.slice(0, inside));
  body.routines.forEach((routine, index) => {
    sha.update(index === 0 ? canonicalJson(routine) : `,${canonicalJson(routine)}`);
  });
  return `sha256:${sha.update(frame.slice(inside)).digest("hex")}`;
}
