import { distance } from "fastest-levenshtein";
import { nearest } from "../base/text.js";

/** By lower-case name. `current` is the zone that an older name is a link to. */
export type ZoneNames = ReadonlyMap<string, { name: string; current: string }>;

/** Well-known zones, each with its standard offset in hours and what people call it. */
const WELL_KNOWN: [zone: string, offset: number, abbreviations: string][] = [
  ["UTC", 0, "z gmt uct zulu universal greenwich"],
  ["Pacific/Pago_Pago", -11, "sst"],
  ["Pacific/Honolulu", -10, "hst"],
  ["America/Anchorage", -9, "akst akdt"],
  ["America/Los_Angeles", -8, "pt pst pdt pst8pdt pacific"],
  ["America/Denver", -7, "mt mst mdt mst7mdt mountain"],
  ["America/Phoenix", -7, "mst"],
  ["America/Chicago", -6, "ct cst cdt cst6cdt central"],
  ["America/New_York", -5, "et est edt est5edt eastern"],
  ["America/Bogota", -5, "cot"],
  ["America/Halifax", -4, "ast adt"],
  ["America/St_Johns", -3.5, "nst ndt"],
  ["America/Sao_Paulo", -3, "brt"],
  ["America/Noronha", -2, "fnt"],
  ["Atlantic/Azores", -1, "azot"],
  ["Europe/London", 0, "gmt bst"],
  ["Europe/Lisbon", 0, "wet west"],
  ["Europe/Paris", 1, "cet cest met mez mesz"],
  ["Africa/Lagos", 1, "wat"],
  ["Europe/Athens", 2, "eet eest"],
  ["Africa/Johannesburg", 2, "sast"],
  ["Europe/Moscow", 3, "msk"],
  ["Africa/Nairobi", 3, "eat"],
  ["Asia/Tehran", 3.5, "irst"],
  ["Asia/Dubai", 4, "gst"],
  ["Asia/Karachi", 5, "pkt"],
  ["Asia/Kolkata", 5.5, "ist"],
  ["Asia/Jerusalem", 2, "ist idt"],
  ["Europe/Dublin", 0, "ist"],
  ["Asia/Kathmandu", 5.75, "npt"],
  ["Asia/Dhaka", 6, "bst"],
  ["Asia/Bangkok", 7, "ict"],
  ["Asia/Jakarta", 7, "wib"],
  ["Asia/Shanghai", 8, "cst"],
  ["Asia/Singapore", 8, "sgt"],
  ["Asia/Hong_Kong", 8, "hkt"],
  ["Australia/Perth", 8, "awst"],
  ["Asia/Tokyo", 9, "jst"],
  ["Asia/Seoul", 9, "kst"],
  ["Australia/Adelaide", 9.5, "acst acdt"],
  ["Australia/Sydney", 10, "aet aest aedt"],
  ["Australia/Brisbane", 10, "aest"],
  ["Pacific/Noumea", 11, "nct"],
  ["Pacific/Auckland", 12, "nzt nzst nzdt"],
];
const OFFSET = /^(etc\/)?(?:utc|gmt)? ?([+\u2212-]?) ?(\d\d?)(?::?(\d\d)|(\.\d+))?$/;
const GENERAL = 'Write "UTC", or the IANA name of a city that has your clocks, such as "America/New_York".';

/** What is wrong with lower-case text that is not a zone, and which zone it may mean. */
export function wrongZone(text: string, names: ZoneNames): [fault: string, hint: string] {
  const [isOffset, etc, sign, hours, minutes = 0, fraction = 0] = OFFSET.exec(text) ?? [];
  if (isOffset) {
    const size = Number(hours) + Number(minutes) / 60 + Number(fraction);
    const isBehind = (sign === "-" || sign === "\u2212") !== Boolean(etc);
    const zones = WELL_KNOWN.filter(([, offset]) => offset === (isBehind ? -size : size)).map(([zone]) => zone);
    const hint = zones.length > 0 ? `Name a city that has your clocks, such as ${oneOf(zones)}.` : GENERAL;
    return ["is an offset, which does not say when the clocks change", hint];
  }
  // Such as "Eastern Standard Time".
  const short = text.endsWith(" time") ? text.replace(/(\S)\S*\s*/g, "$1") : text;
  const meant = WELL_KNOWN.filter(([, , words]) => words.split(" ").includes(short)).map(([zone]) => zone);
  if (meant.length > 0) return ["names no one place, so it does not say when the clocks change", didYouMean(meant)];
  const similar = similarZone(text.replaceAll(" ", "_"), names);
  return ["is not an IANA time zone of the form Area/Location", similar ? didYouMean([similar]) : GENERAL];
}

function similarZone(text: string, names: ZoneNames): string | undefined {
  const places = [...names.keys()].filter((key) => key.includes("/") && !key.startsWith("etc/"));
  const cityOf = (name: string): string => name.slice(name.lastIndexOf("/") + 1);
  const sameCity = places.find((key) => cityOf(key) === cityOf(text));
  if (sameCity) return names.get(sameCity)?.name;
  // An old name with no area, such as "Japan".
  const current = names.get(text)?.current;
  if (current?.includes("/")) return current;
  // A far guess, such as Dubai for Mumbai, would be worse than none.
  const close = nearest(text, places);
  return close && distance(text, close) <= 2 && cityOf(text)[0] === cityOf(close)[0]
    ? names.get(close)?.name
    : undefined;
}

function didYouMean(zones: string[]): string {
  return `Did you mean ${oneOf(zones)}?`;
}

function oneOf(zones: string[]): string {
  return zones
    .slice(0, 3)
    .map((zone) => `"${zone}"`)
    .join(" or ");
}
