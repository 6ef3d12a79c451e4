// A run's objective is all that tells an agent which routine fired, and when.
import type { CadenceSpec } from "../../cadence/cadence.js";
import type { Stamp } from "../../model/stamp.js";
import { markerText, opensWithMarker, splitMarker } from "./marker.js";
import { unpackBody } from "./prompt.js";

export type Cause =
  /** After an outage, `scheduledAt` is the oldest of the missed times. */
  | { trigger: "schedule"; scheduledAt: Date }
  /** Runs of one routine with the same token were asked for with the same idempotency key. */
  | { trigger: "manual"; token: string }
  /** Someone gave the routine a signal trigger in Tilde, whose firings have no time. */
  | { trigger: "event" };

export type Objective =
  | { kind: "chat" }
  /** It opens with a marker, so it must not run as chat. `fault` is in our own words. */
  | { kind: "unreadable"; fault: string; stamp?: Stamp }
  | { kind: "firing"; stamp: Stamp; cadence: CadenceSpec; prompt: string; guarded: boolean; cause: Cause };

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)$/;
const MANUAL = /^manual:([\da-f]{16})$/;

export function readObjective(text: string): Objective {
  if (!opensWithMarker(text)) return { kind: "chat" };
  const found = splitMarker(text);
  if (!found?.marker.stamp.slug)
    return { kind: "unreadable", fault: "Its marker is damaged, or from a later release." };
  const { encoding, at, stamp, cron } = found.marker;
  const cadence = stamp.cadence ?? (cron && { cron, timezone: "UTC" });
  if (!cadence) return { kind: "unreadable", fault: "Its marker has no cadence that this agent can read.", stamp };
  const cause = causeOf(at);
  if (!cause) return { kind: "unreadable", fault: "Its marker does not hold the time of a firing.", stamp };
  const content = unpackBody(encoding, found.body);
  if (!content) return { kind: "unreadable", fault: "Its compressed prompt is damaged.", stamp };
  return { kind: "firing", stamp, cadence, cause, ...content };
}

/** What starts a stored routine by hand, for which Tilde renders no template. Undefined if it has no marker. */
export function manualObjective(stored: string, token: string): string | undefined {
  const found = splitMarker(stored);
  return found && markerText({ ...found.marker, at: `manual:${token}` }) + found.body;
}

/** A time as Tilde renders it. */
export function parseTime(text: string): Date | undefined {
  const time = TIME.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(time) ? undefined : new Date(time);
}

function causeOf(at: string): Cause | undefined {
  if (at === "") return { trigger: "event" };
  const token = MANUAL.exec(at)?.[1];
  if (token) return { trigger: "manual", token };
  const scheduledAt = parseTime(at);
  return scheduledAt && { trigger: "schedule", scheduledAt };
}
