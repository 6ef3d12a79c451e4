// What the page says in place of, or above, the list.
import { plural } from "../../base/text.js";
import type { Overview } from "../overview.js";
import type { Failure } from "../protocol.js";
import { button, html } from "./dom.js";
import type { Tone } from "./parts.js";

function banner(tone: Tone, title: string, ...lines: (Node | string | undefined | false)[]): HTMLElement {
  return html(
    "div",
    { class: `card banner ${tone}` },
    html("h2", {}, title),
    ...lines.map((line) => (typeof line === "string" ? line && html("p", {}, line) : line)),
  );
}

export function loading(): HTMLElement[] {
  return [
    banner("busy", "Asking Tilde…"),
    html("div", { class: "card skeleton", "aria-hidden": "true" }, html("i"), html("i"), html("i")),
  ];
}

export function failed({ code, message, hint }: Failure, hasOldFacts: boolean, retry: () => void): HTMLElement {
  const isOutage = /^tilde-(?:unreachable|unavailable)$/.test(code);
  return banner(
    "bad",
    isOutage ? "Tilde is unreachable" : "The routines could not be loaded",
    `${message} ${hint ?? ""}`,
    hasOldFacts
      ? "What follows is from the last time that they loaded."
      : isOutage && "Your routines may still be running: this page just cannot see them.",
    button("Try again", retry),
  );
}

export function verdict({ rows, agentProblems }: Overview): HTMLElement {
  if (rows.length === 0) {
    const steps = html("pre", {}, "openbot routine new daily-digest\nopenbot routine build\nopenbot routine deploy");
    return banner(
      "quiet",
      "No routines yet",
      "A routine is a file in your repository with a cron and a prompt. To make the first:",
      steps,
    );
  }
  const [failing, attention, healthy, off] = ["failing", "attention", "healthy", "off"].map(
    (health) => rows.filter((row) => row.health === health).length,
  );
  const parts = [
    failing && `${failing} failing`,
    attention && `${attention} to look at`,
    healthy && `${healthy} healthy`,
    off && `${off} off`,
  ];
  const tally = parts.flatMap((part) => (part ? part.replaceAll(" ", "\u00a0") : [])).join(" · ");
  const problems = (failing ?? 0) + (attention ?? 0);
  if (agentProblems.length > 0) return banner("bad", "The agent needs attention", ...agentProblems, tally);
  if (problems > 0)
    return banner(
      failing ? "bad" : "warn",
      `${plural(problems, "routine")} ${problems === 1 ? "needs" : "need"} attention`,
      tally,
    );
  return healthy
    ? banner("good", "All routines are healthy", tally)
    : banner("quiet", "Every routine is switched off", tally);
}
