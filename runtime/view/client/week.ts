import { plural } from "../../base/text.js";
import { formatTime, HOUR_MS } from "../../base/time.js";
import type { Overview, Row } from "../overview.js";
import { html, svg } from "./dom.js";

const HOURS = 7 * 24 + 1;
const HEIGHT = 40;

function runsByHour({ weeks }: Overview, rows: Row[]): number[] {
  const counts: number[] = Array(HOURS).fill(0);
  for (const { activeCron } of rows) {
    const week = activeCron === null ? undefined : weeks[activeCron];
    if (!week) continue;
    const { runsPerHour, runsInFirstHour } = week;
    for (let hour = week.hours.indexOf("1"); hour >= 0; hour = week.hours.indexOf("1", hour + 1)) {
      const runs = hour === 0 ? runsInFirstHour : hour === HOURS - 1 ? runsPerHour - runsInFirstHour : runsPerHour;
      counts[hour] = (counts[hour] ?? 0) + runs;
    }
  }
  return counts;
}

/** The runs that Tilde has ahead for these routines: a bar for each hour, under each day's total. */
export function weekChart(overview: Overview, rows: Row[]): HTMLElement {
  const counts = runsByHour(overview, rows);
  const most = Math.max(1, ...counts);
  const timeAt = (hour: number): Date => new Date(Date.parse(overview.weekStart) + hour * HOUR_MS);
  const dayStarts = counts.map((_, hour) => hour).filter((hour) => hour === 0 || timeAt(hour).getUTCHours() === 0);
  const days = dayStarts.map((first, index) => {
    const hours = counts.slice(first, dayStarts[index + 1]);
    const bars = hours.flatMap((count, hour) => {
      const height = Math.max(4, (count / most) * HEIGHT);
      const tip = svg("title", {}, `${formatTime(timeAt(first + hour))}: ${plural(count, "run")}`);
      return count ? svg("rect", { x: hour + 0.12, y: HEIGHT - height, width: 0.76, height }, tip) : [];
    });
    const [weekday, date] = timeAt(first).toUTCString().split(/,? /);
    const day = html(
      "li",
      {},
      svg(
        "svg",
        { viewBox: `0 0 ${hours.length} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
        ...bars,
      ),
      html(
        "div",
        { class: "day" },
        html("b", {}, `${weekday}`, html("span", { class: "wide" }, ` ${Number(date)}`)),
        html("span", {}, `${sum(hours)}`, html("span", { class: "wide" }, sum(hours) === 1 ? " run" : " runs")),
      ),
    );
    day.style.flexGrow = `${hours.length}`;
    return day;
  });
  const heading = html(
    "h2",
    { id: "week" },
    "The coming seven days",
    html("small", {}, `${plural(sum(counts), "run")}, by hour in UTC`),
  );
  return html("section", { class: "card week", "aria-labelledby": "week" }, heading, html("ol", {}, ...days));
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
