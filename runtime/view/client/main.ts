import { plural } from "../../base/text.js";
import { formatTime } from "../../base/time.js";
import type { Overview, Row } from "../overview.js";
import type { Failure } from "../protocol.js";
import { call } from "./api.js";
import { button, html, setChildren } from "./dom.js";
import { RoutineItem } from "./routine.js";
import { failed, loading, verdict } from "./states.js";
import { weekChart } from "./week.js";

const PAGE_ROWS = 100;

let overview: Overview | undefined;
let shown = PAGE_ROWS;
let latestLoad = 0;
const items = new Map<string, RoutineItem>();

const target = html("p", { class: "target" });
const asOf = html("span", { class: "as-of" });
const refresh = button("Refresh", load);
const summary = html("div", { class: "summary", role: "status" }, ...loading());
const week = html("div");
const filter = html("input", {
  type: "search",
  placeholder: "Filter by name, label or state",
  "aria-label": "Filter routines",
  "aria-keyshortcuts": "/",
});
const matches = html("span", { role: "status" });
const list = html("ul", { class: "card list", "aria-label": "Routines" });
const more = button("Show more", () => {
  shown += PAGE_ROWS;
  draw();
  list.children[shown - PAGE_ROWS]?.querySelector("button")?.focus();
});
const content = html(
  "div",
  { class: "content", hidden: "" },
  week,
  html("div", { class: "tools" }, filter, matches),
  list,
  more,
);

function matching(rows: Row[]): Row[] {
  const words = filter.value.toLowerCase().split(/\s+/);
  return rows.filter(({ slug, state, health, labels, lastRun }) => {
    const text = [slug, state, health, lastRun?.status, ...Object.entries(labels).map((pair) => pair.join(": "))]
      .join(" ")
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function draw(): void {
  if (!overview) return;
  const { now } = overview;
  const rows = matching(overview.rows);
  const elements = rows.slice(0, shown).map((row) => {
    const item = items.get(row.slug) ?? new RoutineItem(row.slug, load);
    items.set(row.slug, item);
    item.show(row, now);
    return item.element;
  });
  const focused = document.activeElement;
  setChildren(list, ...elements, rows.length === 0 && html("li", { class: "none" }, "No routine matches that filter."));
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  setChildren(week, weekChart(overview, rows));
  matches.textContent = `${rows.length < overview.rows.length ? `${rows.length} of ` : ""}${plural(overview.rows.length, "routine")}`;
  more.hidden = rows.length <= shown;
  content.hidden = overview.rows.length === 0;
}

async function load(): Promise<void> {
  const thisLoad = ++latestLoad;
  refresh.setAttribute("aria-busy", "true");
  const result = await call<Overview>("overview").catch((failure: Failure) => failure);
  if (thisLoad !== latestLoad) return;
  refresh.removeAttribute("aria-busy");
  if ("code" in result) {
    setChildren(summary, failed(result, overview !== undefined, load));
    return;
  }
  overview = result;
  target.textContent = `Agent ${result.target.agentId} · team ${result.target.teamId} · ${result.target.installation}`;
  asOf.textContent = `As of ${formatTime(result.now)}`;
  setChildren(summary, verdict(result));
  draw();
}

filter.addEventListener("input", () => {
  shown = PAGE_ROWS;
  draw();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filter) return;
  event.preventDefault();
  filter.focus();
});
document.body.append(
  html(
    "header",
    {},
    html("div", {}, html("h1", {}, "Routines"), target),
    html("div", { class: "actions" }, asOf, refresh),
  ),
  html("main", {}, summary, content),
);
load();
