// A stored format. The Connect API has no metadata, so the stamp and the firing's time ride in a comment that opens
// the stored prompt. docs/formats.md has the test vector.
import * as v from "valibot";
import { type Stamp, StampSchema } from "../../model/stamp.js";

/** How the prompt after the marker is written. */
export type Encoding = "text" | "brotli";

export interface Marker {
  encoding: Encoding;
  /** `SCHEDULED_AT` as stored, what Tilde rendered in its place, or `manual:` and a token. */
  at: string;
  stamp: Stamp;
  /** The UTC cron, where the stamp has no cadence. An agent cannot ask Tilde for it. */
  cron?: string | undefined;
}

/** The one template that Tilde fills in. */
export const SCHEDULED_AT = "{{scheduled_at}}";

const OPENING = "<!-- openbot-routine v1 ";
/** Any version's, so that a later format is refused and not taken for chat. */
const ANY_OPENING = /^<!-- openbot-routine v\d/;
const MARKER = /^<!-- openbot-routine v1 (text|brotli) at=(\S{0,64}) (\{[^>\n]{1,8000}) -->(?:\r?\n){0,2}/;

const StampText = v.pipe(v.string(), v.parseJson(), StampSchema);

/** The marker's line and the blank line after it. */
export function markerText({ encoding, at, stamp, cron }: Marker): string {
  const { installation, slug, digest, enabled, cadence, overlap, since, revision, environment } = stamp;
  const json = JSON.stringify({
    installation,
    slug,
    digest,
    enabled,
    cron: cadence ? undefined : cron,
    cadence: cadence && { cron: cadence.cron, timezone: cadence.timezone },
    overlap,
    since,
    revision: revision && { commit: revision.commit, time: revision.time },
    environment,
  });
  // These occur only inside strings, where they could open a template or close the comment.
  const inert = json.replace(/\{(?=\{)|[<>]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  return `${OPENING}${encoding} at=${at} ${inert} -->\n\n`;
}

/** Whether the text opens as a marker does, readable or not. One that is quoted further on is just text. */
export function opensWithMarker(text: string): boolean {
  return ANY_OPENING.test(text);
}

/** Undoes `markerText`. Anyone can type a marker, so it is a claim and not a proof. */
export function splitMarker(text: string): { marker: Marker; body: string } | undefined {
  const [line, encoding, at = "", json = ""] = MARKER.exec(text) ?? [];
  if (line === undefined) return undefined;
  const parsed = v.safeParse(StampText, json);
  if (!parsed.success) return undefined;
  const { labels: _, cron, ...stamp } = parsed.output;
  return { marker: { encoding: encoding as Encoding, at, stamp, cron }, body: text.slice(line.length) };
}
