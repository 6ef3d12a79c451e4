// The page's words for states. The filter knows each of them.
import { isFailure, type Outcome, type RunStatus } from "../../model/outcome.js";
import type { Row } from "../protocol.js";

/** Such as "openbot routine". */
export const COMMAND = document.querySelector<HTMLElement>("[data-command]")?.dataset.command;

export type Tone = "good" | "warn" | "bad" | "quiet" | "busy";
export type Look = [word: string, tone: Tone];

/** A routine's health, unless that is `healthy` only because its runs have not been read. */
export type Standing = Row["health"] | "checking";

export const STANDINGS: Record<Standing, Look> = {
  failing: ["Failing", "bad"],
  attention: ["Attention", "warn"],
  healthy: ["Healthy", "good"],
  checking: ["Checking", "busy"],
  off: ["Off", "quiet"],
};

export const RUNS: Record<RunStatus, Look> = {
  completed: ["Completed", "good"],
  running: ["Running", "busy"],
  failed: ["Failed", "bad"],
  "timed-out": ["Timed out", "bad"],
  "needs-interaction": ["Needed a person", "bad"],
  missed: ["Missed", "bad"],
  cancelled: ["Cancelled", "bad"],
  skipped: ["Skipped", "quiet"],
  unknown: ["Unknown", "warn"],
};

export const STATES: Partial<Record<Row["state"], Look>> = {
  pending: ["Pending", "warn"],
  drifted: ["Drifted", "warn"],
  orphaned: ["Orphaned", "quiet"],
};

/** A skip is quiet, unless the work was lost by it. */
export function lookOf(outcome: Outcome): Look {
  const [word, tone] = RUNS[outcome.status];
  return [word, isFailure(outcome) ? "bad" : tone];
}

export function standingOf({ health, reading }: Row): Standing {
  return health === "healthy" && reading === "due" ? "checking" : health;
}

/** Tilde's own text may lack a full stop. */
export function sentences(...texts: (string | false | undefined)[]): string {
  return texts.flatMap((text) => (text ? text.trim().replace(/(?<![.!?…]|[.!?]["”)])$/, ".") : [])).join(" ");
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}
