// What the page and its server say to each other. None of it holds a prompt or a key.
import type { Outcome } from "../model/outcome.js";
import type { StartedRun, Target } from "../scheduler/scheduler.js";
import type { RoutineStatus } from "../status/routine-status.js";
import type { Run } from "../status/run.js";
import type { Gap } from "../status/runs.js";

/** Another site cannot send this header without a preflight, which the view never grants. */
export const VIEW_HEADER = "x-routines-view";

/** The query parameter that names a call, so that the view needs only the one path that it is mounted at. */
export const CALL = "routines-call";

/** A field of each of the view's replies, which tells it from the JSON of a gateway or a sign-in check. */
export const REPLY = "routinesView";

/** How old the list of routines may get while a page is open. */
export const REFRESH_MS = 25_000;

/** How many of its own runs a page follows at once. */
export const MOST_FOLLOWED = 10;

export interface Failure {
  code: string;
  message: string;
  hint?: string | undefined;
  /** For Run now: the server knows that this call started nothing. */
  notStarted?: true;
}

export interface Row extends RoutineStatus {
  /** `due`: its runs have not been read since it last fired or changed. `old`: they have, but not lately. */
  reading: "current" | "old" | "due";
  readAt?: string;
  /** Differs once the routine has been written to in Tilde. */
  edition?: string;
  /** Its place in `Overview.weeks`, if Tilde will run it. */
  week?: number;
}

/** Evenly spaced ticks, in minutes since 1970. */
export type Series = [first: number, step: number, count: number];

/** A press of Run now whose end the page waits for. It has no `run` if the reply was lost, or was a refusal. */
export interface Followed {
  slug: string;
  run?: StartedRun;
}

export interface HistoryPage {
  /** Newest first. */
  entries: (Run | Gap)[];
  /** The `before` of the next page, if there is one. */
  older?: string | undefined;
}

/** The routine that the page has open. */
export interface Detail {
  slug: string;
  before?: string | undefined;
  /** For its strip of outcomes, whichever page is open. Newest first. */
  recent: Run[];
  page: HistoryPage | Failure;
}

/** All that the page shows, so that all of it is of one moment. */
export interface Overview {
  target: Target;
  environment?: string | undefined;
  now: string;
  /** When Tilde was asked for its list. */
  asOf: string;
  agentProblems: string[];
  /** Why the manifest may not be what the source says. */
  sourceProblem?: Failure | undefined;
  /** Problems first. */
  rows: Row[];
  /** The coming ticks of each cadence that Tilde is running. Absent from a quick answer. */
  weeks?: Series[][] | undefined;
  /** Where each run that the page follows stands, by its session. */
  followed: Record<string, Outcome>;
  detail?: Detail | undefined;
}
