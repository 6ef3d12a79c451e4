// Small pieces that several parts of the page share.

import { DAY_MS, formatTime, HOUR_MS, MINUTE_MS } from "../../base/time.js";
import type { RunStatus } from "../../model/outcome.js";
import { html } from "./dom.js";

export type Tone = "good" | "warn" | "bad" | "quiet" | "busy";

const RUN_BADGES: Record<RunStatus, [string, Tone]> = {
  completed: ["Completed", "good"],
  running: ["Running", "busy"],
  failed: ["Failed", "bad"],
  "timed-out": ["Timed out", "bad"],
  "needs-interaction": ["Needed a person", "bad"],
  missed: ["Missed", "bad"],
  cancelled: ["Cancelled", "warn"],
  skipped: ["Skipped", "warn"],
  unknown: ["Handed off", "quiet"],
};

export function badge(label: string, tone: Tone): HTMLElement {
  return html("span", { class: `badge ${tone}` }, label);
}

export function runBadge(status: RunStatus): HTMLElement {
  return badge(...RUN_BADGES[status]);
}

export function absoluteTime(time: string): HTMLElement {
  return html("time", { datetime: time, title: `Your time: ${new Date(time).toLocaleString()}` }, formatTime(time));
}

export function relativeTime(time: string, now: string): string {
  const ms = Date.parse(time) - Date.parse(now);
  const [unit, size] =
    Math.abs(ms) < HOUR_MS
      ? (["minute", MINUTE_MS] as const)
      : Math.abs(ms) < 2 * DAY_MS
        ? (["hour", HOUR_MS] as const)
        : (["day", DAY_MS] as const);
  return Math.abs(ms) < MINUTE_MS
    ? ms > 0
      ? "in a moment"
      : "just now"
    : new Intl.RelativeTimeFormat("en").format(Math.round(ms / size), unit);
}

export function sessionId(id: string | undefined): HTMLElement | undefined {
  return id === undefined ? undefined : html("span", { class: "session" }, "Session ", html("code", {}, id));
}
