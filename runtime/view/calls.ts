// The calls that the page makes, and the proof that it was the page.
import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { CALL, type Failure, MOST_FOLLOWED, VIEW_HEADER } from "./protocol.js";

const Slug = v.pipe(v.string(), v.maxLength(LIMITS.slugLength));
const Id = v.pipe(v.string(), v.regex(/^[\w-]{1,100}$/));
const Flag = v.optional(v.literal("true"));
const Followed = v.object({ slug: Slug, run: v.optional(v.object({ routineId: Id, runId: Id, sessionId: Id })) });

const OverviewCall = v.object({
  [CALL]: v.literal("overview"),
  /** The time, in milliseconds, of the oldest list of routines that will do. Without it, Tilde is asked now. */
  since: v.optional(v.pipe(v.string(), v.regex(/^\d{1,15}$/), v.transform(Number))),
  /** Answer before any run has been read. */
  quick: Flag,
  /** The routine that is open, and where its history starts. */
  slug: v.optional(Slug),
  before: v.optional(
    v.pipe(
      v.string(),
      v.isoTimestamp(),
      v.check((text) => !Number.isNaN(Date.parse(text))),
    ),
  ),
  follow: v.optional(v.pipe(v.string(), v.parseJson(), v.array(Followed), v.maxLength(MOST_FOLLOWED)), "[]"),
});

const RunCall = v.object({
  [CALL]: v.literal("run"),
  slug: Slug,
  key: v.pipe(v.string(), v.minLength(16), v.maxLength(200)),
  /** Run it although it may differ from its source. */
  deployed: Flag,
  /** Run it although a run is live. */
  again: Flag,
});

export const Call = v.variant(CALL, [OverviewCall, RunCall]);
export type OverviewCall = v.InferOutput<typeof OverviewCall>;
export type RunCall = v.InferOutput<typeof RunCall>;

/** Why a call may be another site's. The header alone is enough, unless the host grants preflights for all its routes. */
export function crossSite({ headers, url }: Request): Failure | undefined {
  const refusal = { code: "cross-site", message: "Only the Routines page may make this call." };
  if (!headers.has(VIEW_HEADER)) return { ...refusal, hint: `A proxy must pass on the ${VIEW_HEADER} header.` };
  const [site, origin] = [headers.get("sec-fetch-site"), headers.get("origin")];
  if (site) return site === "same-origin" ? undefined : refusal;
  const hosts = [new URL(url).host, headers.get("x-forwarded-host")?.split(",")[0]?.trim()];
  if (!origin || (URL.canParse(origin) && hosts.includes(new URL(origin).host))) return undefined;
  return {
    ...refusal,
    hint: "Its Origin header is not this server's Host. A proxy that changes Host must send the first one, with its port, as X-Forwarded-Host.",
  };
}
