import * as v from "valibot";
import { type CadenceSpec, cadenceOf } from "../cadence/cadence.js";
import { plainCron } from "../cadence/parse.js";

/** The commit that a deploy was made from. */
export interface Revision {
  commit: string;
  /** When it was committed, in ISO 8601. */
  time: string;
}

/** What a deploy records on a routine in Tilde: who owns it, and what was last applied. A stored format. */
export interface Stamp {
  installation: string;
  slug: string;
  /** Absent where the API has no room for them. */
  labels?: Record<string, string>;
  digest: string;
  enabled: boolean;
  /** The authored cadence, where the cron that Tilde holds is only its cover. */
  cadence?: CadenceSpec;
  /** The cron that was deployed, where there is no `cadence`. It shows when someone has typed another into Tilde. */
  cron?: string;
  overlap?: "allow";
  /** When the cadence last changed or was switched on, in ISO 8601. */
  since?: string;
  revision?: Revision;
  environment?: string;
}

const Time = v.pipe(
  v.string(),
  v.check((text) => !Number.isNaN(Date.parse(text))),
);

function isReadable(spec: CadenceSpec): boolean {
  try {
    return Boolean(cadenceOf(spec).cover);
  } catch {
    return false;
  }
}

/** A field that was damaged reads as absent, which a deploy then puts right. */
function unlessDamaged<Value>(schema: v.GenericSchema<Value>): v.GenericSchema<unknown, Value | undefined> {
  return v.fallback(v.optional(schema), undefined);
}

/** A damaged stamp still says whose it is. */
export const StampSchema: v.GenericSchema<unknown, Stamp> = v.object({
  installation: v.string(),
  slug: v.fallback(v.string(), ""),
  labels: v.fallback(v.record(v.string(), v.string()), {}),
  digest: v.fallback(v.string(), ""),
  enabled: v.fallback(v.boolean(), true),
  cadence: unlessDamaged(v.pipe(v.object({ cron: v.string(), timezone: v.string() }), v.check(isReadable))),
  cron: unlessDamaged(v.pipe(v.string(), v.transform(plainCron), v.string())),
  overlap: unlessDamaged(v.literal("allow")),
  since: unlessDamaged(Time),
  revision: unlessDamaged(v.object({ commit: v.string(), time: Time })),
  environment: unlessDamaged(v.string()),
});
