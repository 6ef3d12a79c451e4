// A stored format. Tilde keeps no list of a routine's runs, so a run's thread is found by its title.
import { hash } from "node:crypto";
import { SCHEDULED_AT } from "./marker.js";
import { parseTime } from "./objective.js";

/** Leaves room for the rest within the 200 characters at which Tilde cuts a title. */
const SLUG_SHOWN = 120;

export interface Title {
  time: Date;
  /** A manual run's. */
  token: string | undefined;
}

/** What the titles of a routine's runs hold, whose time starts with `timePrefix`. A search for it has no wildcard. */
export function titleQuery(slug: string, timePrefix = ""): string {
  return `[${hash("sha256", slug).slice(0, 12)}] ${timePrefix}`;
}

function opening(slug: string): string {
  return `${slug.slice(0, SLUG_SHOWN)} ${titleQuery(slug)}`;
}

/** As stored with the routine. */
export function titleTemplate(slug: string): string {
  return opening(slug) + SCHEDULED_AT;
}

export function manualTitle(slug: string, time: Date, token: string): string {
  return `${opening(slug)}${time.toISOString()} ${manualQuery(token)}`;
}

export function manualQuery(token: string): string {
  return `manual:${token}`;
}

/** Stands for an idempotency key, which may be any text. */
export function manualToken(routineId: string, key: string): string {
  return hash("sha256", JSON.stringify(["openbot-routine-run", routineId, key])).slice(0, 16);
}

/** Undefined unless it is the title of a run of this routine. A search also finds threads that only mention one. */
export function titleReader(slug: string): (title: string) => Title | undefined {
  const start = opening(slug);
  return (title) => {
    if (!title.startsWith(start)) return undefined;
    const [, text = "", token] = /^(\S+)(?: manual:([\da-f]{16}))?$/.exec(title.slice(start.length)) ?? [];
    const time = parseTime(text);
    return time && { time, token };
  };
}
