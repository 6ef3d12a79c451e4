import { createRequire } from "node:module";
import { RoutineError } from "../base/errors.js";
import { printable } from "../base/text.js";
import { zoneOf } from "./zone.js";
import { wrongZone, type ZoneNames } from "./zone-hints.js";

const UTC = /^(?:utc|etc\/(?:utc|uct|universal|zulu|greenwich|gmt(?:[+-]?0)?))$/;
/** Etc/GMT+5 is an offset, and one that is five hours behind UTC. */
const PLACE = /^(?!etc\/).+\//;

let names: ZoneNames | undefined;

/** Read on first use, so that a build with no zoned routine does not load the list. */
function zoneNames(): ZoneNames {
  if (!names) {
    const require = createRequire(import.meta.url);
    const { zones } = require("tzdata") as { zones: Record<string, unknown> };
    names = new Map(
      Object.entries(zones).map(([name, link]) => [
        name.toLowerCase(),
        { name, current: typeof link === "string" ? link : name },
      ]),
    );
  }
  return names;
}

/**
 * A zone as a manifest spells it: "UTC", or an IANA Area/Location name. `Intl` is not asked for the spelling, since some
 * versions of Node turn Asia/Kolkata into Asia/Calcutta. Throws a `RoutineError` whose hint suggests a zone.
 */
export function canonicalZone(text: string): string {
  const key = text.trim().toLowerCase();
  if (UTC.test(key)) return "UTC";
  const name = PLACE.test(key.slice(0, 100)) ? zoneNames().get(key)?.name : undefined;
  if (name) return zoneOf(name).name;
  const [fault, hint] = wrongZone(key.slice(0, 100), zoneNames());
  throw new RoutineError("timezone", `"${printable(text, 80)}" ${fault}.`, hint);
}
