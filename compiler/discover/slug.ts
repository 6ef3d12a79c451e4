import { LIMITS } from "../../runtime/base/limits.js";
import { SLUG } from "../../runtime/model/manifest.js";
import type { Problem } from "../diagnostics/problem.js";

export const ROUTINE_EXTENSION = /\.(?:md|m?[tj]s)$/i;

const HIDDEN = /^[._]/;
const NOT_A_ROUTINE = /^readme\.md$|\.(?:test|spec)\.|\.d\.[cm]?ts$/i;
const LITTER =
  /~$|^#.*#$|^~\$|\.(?:sw[a-p]|bak|orig|rej|tmp)$|___jb_(?:tmp|old)___$|:Zone\.Identifier$|^(?:4913|e?h?thumbs\.db|desktop\.ini|icon\r)$/i;

export function isIgnored(name: string, isFolder: boolean): boolean {
  return HIDDEN.test(name) || (!isFolder && (NOT_A_ROUTINE.test(name) || LITTER.test(name)));
}

export function slugProblem(slug: string, at: string): Problem | undefined {
  if (slug.length > LIMITS.slugLength) {
    const message = `This slug has ${slug.length} characters, past the limit of ${LIMITS.slugLength}.`;
    return { code: "slug-too-long", message, hint: "Shorten the names of the file and its folders.", at };
  }
  if (SLUG.test(slug)) return undefined;
  const segments = slug.normalize("NFKD").replace(/\p{M}/gu, "").split("/");
  const tidy = segments.map((name) => name.replace(/[^\w-]+/g, "-").replace(/^[-_]+|-+$/g, "")).join("/");
  return {
    code: "slug-invalid",
    message: `"${slug}" cannot be a slug. Each name holds ASCII letters, digits, "-" and "_", and starts with a letter or digit.`,
    hint: SLUG.test(tidy) ? `Rename it, for instance to "${tidy}".` : "Rename it.",
    at,
  };
}
