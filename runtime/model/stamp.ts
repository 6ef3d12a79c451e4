import type { CadenceSpec } from "../cadence/cadence.js";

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
  overlap?: "allow";
  /** When the cadence last changed or was switched on, in ISO 8601. */
  since?: string;
  revision?: Revision;
  environment?: string;
}
