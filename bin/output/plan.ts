import pc from "picocolors";
import { plural, printable } from "../../runtime/base/text.js";
import type { Action } from "../../runtime/deploy/action.js";
import type { Target } from "../../runtime/scheduler/scheduler.js";
import { type Colours, coloursFor, table } from "./terminal.js";

const KINDS = ["create", "update", "delete", "no-op", "retain"] as const;
/** Beyond this, unchanged routines would bury the changes. The summary still counts them. */
const QUIET_ROWS = 20;
const FAILURES_SHOWN = 50;

export function formatTarget({ orgId, teamId, url, agentId, installation }: Target): string {
  const place = url ? `Tilde at ${url}` : `Org ${orgId}, team ${teamId}`;
  return printable(`${place}, agent ${agentId}, installation ${installation}`);
}

export function formatPlan(target: Target, actions: readonly Action[]): string {
  const colours = coloursFor(process.stdout);
  const shown = actions.filter(isQuiet).length > QUIET_ROWS ? actions.filter((action) => !isQuiet(action)) : actions;
  const rows = shown.flatMap((action) => {
    const [kind, name, summary, ...details] = cellsOf(action, colours);
    return [[`  ${kind}`, name, summary], ...details.map((detail) => ["", "", detail])];
  });
  return [colours.bold(formatTarget(target)), table(rows), `Plan: ${planSummary(actions)}.`]
    .filter(Boolean)
    .join("\n\n");
}

export function planSummary(actions: readonly Action[]): string {
  return KINDS.map((kind) => `${actions.filter(({ action }) => action === kind).length} ${kind}`).join(", ");
}

/** Nothing changes, and there is nothing to know. */
export function isQuiet({ action, error, warning }: Action): boolean {
  return (action === "no-op" || action === "retain") && !error && !warning;
}

/** One action on one plain line. */
export function actionLine(action: Action): string {
  const [kind, name, ...rest] = cellsOf(action, pc.createColors(false));
  return [`${kind} ${name}`, ...rest].filter(Boolean).join("; ").replace(/ {2,}/g, " ");
}

export function failureLines(failed: readonly Action[]): string[] {
  const lines = failed.slice(0, FAILURES_SHOWN).map((action) => `  ${nameOf(action)}: ${action.error}`);
  return failed.length > lines.length
    ? [...lines, `  and ${failed.length - lines.length} more, which --json lists`]
    : lines;
}

function nameOf({ slug, id = "" }: Action): string {
  return printable(slug ?? id);
}

function cellsOf(line: Action, { dim, green, yellow, red }: Colours): [string, string, string, ...string[]] {
  const { action, changes, cadence, sparesPerMonth, compressed, reason, warning, error } = line;
  const tint = { create: green, update: yellow, delete: red, "no-op": dim, retain: dim };
  const why = reason && (warning ? yellow(reason) : dim(changes ? `(${reason})` : reason));
  const details = [
    cadence?.from && `from: ${cadence.from}`,
    cadence?.from && `to:   ${cadence.to}`,
    sparesPerMonth !== undefined &&
      dim(
        `costs ${sparesPerMonth < 1 ? "less than one spare firing" : `about ${plural(sparesPerMonth, "spare firing")}`} a month, which the wrapper drops`,
      ),
    compressed && dim("stored compressed, as the prompt is too long for Tilde as text"),
    error && red(`error: ${error}`),
  ];
  return [
    tint[action](action),
    nameOf(line),
    [changes?.join(", "), cadence && !cadence.from && cadence.to, why].filter(Boolean).join("  "),
    ...details.flatMap((detail) => detail || []),
  ];
}
