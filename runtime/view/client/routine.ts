import { formatTime } from "../../base/time.js";
import type { Run } from "../../status/run.js";
import type { Row } from "../overview.js";
import type { Failure } from "../protocol.js";
import { call } from "./api.js";
import { button, html, setChildren } from "./dom.js";
import { absoluteTime, badge, relativeTime, runBadge, sessionId, type Tone } from "./parts.js";
import { RunNow } from "./run-now.js";

const STATES: Record<Row["state"], [string, Tone]> = {
  reconciled: ["Reconciled", "good"],
  pending: ["Pending", "warn"],
  drifted: ["Drifted", "warn"],
  orphaned: ["Orphaned", "warn"],
  error: ["Error", "bad"],
};

let count = 0;

/** One routine in the list. It keeps its open history and its running run when the facts are redrawn. */
export class RoutineItem {
  readonly element = html("li");
  readonly #slug: string;
  readonly #facts = html("div", { class: "facts" });
  readonly #problems = html("div", { class: "problems" });
  readonly #source = html("p", { class: "source" });
  readonly #runs = html("div");
  readonly #history = html("div", { class: "history", id: `history-${count++}`, hidden: "" }, this.#runs, this.#source);
  readonly #toggle: HTMLButtonElement;
  readonly #runNow: RunNow;

  constructor(slug: string, onRunEnd: () => void) {
    this.#slug = slug;
    this.#runNow = new RunNow(slug, () => {
      if (!this.#history.hidden) this.#loadRuns();
      onRunEnd();
    });
    const attributes = {
      class: "plain",
      "aria-expanded": "false",
      "aria-controls": this.#history.id,
      "aria-label": `Recent runs: ${slug}`,
    };
    this.#toggle = button("Recent runs", () => this.#toggleHistory(), attributes);
    const actions = html("div", { class: "actions" }, this.#toggle, this.#runNow.button);
    this.element.append(this.#facts, actions, this.#problems, this.#runNow.progress, this.#history);
  }

  show(row: Row, now: string): void {
    const { slug, state, health, lastRun, nextRunAt, missedAt } = row;
    const labels = Object.entries(row.labels).map(([name, value]) =>
      html("span", { class: "label" }, `${name}: ${value}`),
    );
    this.element.className = `routine ${health}`;
    setChildren(
      this.#facts,
      html(
        "div",
        { class: "name" },
        html(
          "div",
          { class: "title" },
          html("h3", {}, slug),
          badge(...STATES[state]),
          !row.enabled && badge("Off", "quiet"),
        ),
        html("p", {}, row.description, " ", row.cron && html("code", {}, row.cron)),
        labels.length > 0 && html("p", { class: "labels" }, ...labels),
      ),
      fact("Next run", nextRunAt ? relativeTime(nextRunAt, now) : "None", nextRunAt),
      fact("Last run", lastRun ? runBadge(lastRun.status) : "None yet", lastRun?.startedAt),
    );
    setChildren(
      this.#problems,
      missedAt && html("p", {}, `Tilde never fired its tick of ${formatTime(missedAt)}.`),
      row.detail && html("p", {}, row.detail),
      health !== "healthy" && lastRun?.error && html("p", {}, lastRun.error, " ", sessionId(lastRun.sessionId)),
    );
    setChildren(
      this.#source,
      ...(row.source
        ? ["To change or pause it, edit ", html("code", {}, row.source), " and deploy."]
        : ["It has no source file."]),
    );
  }

  #toggleHistory(): void {
    this.#history.hidden = !this.#history.hidden;
    this.#toggle.setAttribute("aria-expanded", `${!this.#history.hidden}`);
    if (this.#history.hidden) return;
    setChildren(this.#runs, html("p", {}, "Loading its runs…"));
    this.#loadRuns();
  }

  async #loadRuns(): Promise<void> {
    const content = await call<{ runs: Run[] }>("runs", { slug: this.#slug }).then(
      ({ runs }) =>
        runs.length > 0 ? html("ol", { class: "runs" }, ...runs.map(runLine)) : html("p", {}, "It has not run yet."),
      ({ message }: Failure) => html("p", { role: "alert" }, message),
    );
    setChildren(this.#runs, content);
  }
}

function fact(name: string, value: Node | string, time: string | null | undefined): HTMLElement {
  return html(
    "dl",
    {},
    html("dt", {}, name),
    html("dd", {}, value),
    time && html("dd", { class: "when" }, absoluteTime(time)),
  );
}

function runLine(run: Run): HTMLElement {
  return html(
    "li",
    {},
    html("span", {}, runBadge(run.status)),
    html(
      "span",
      {},
      absoluteTime(run.startedAt ?? (run.scheduledAt as string)),
      run.trigger === "manual" && ", by hand",
    ),
    html("span", {}, run.error && `${run.error} `, sessionId(run.sessionId)),
  );
}
