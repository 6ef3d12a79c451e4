import { plural, printable } from "../../runtime/base/text.js";
import type { Action } from "../../runtime/deploy/action.js";
import type { Target } from "../../runtime/scheduler/scheduler.js";
import { coloursFor, table } from "./terminal.js";

const KINDS = ["create", "update", "delete", "no-op", "retain"] as const;
/** Beyond this, unchanged routines would bury the changes. The summary still counts them. */
const QUIET_ROWS = 20;

export function formatTarget({ orgId, teamId, url, agentId, installation }: Target): string {
  const place = url ? `Tilde at ${url}` : `Org ${orgId}, team ${teamId}`;
  return printable(`${place}, agent ${agentId}, installation ${installation}`);
}

export function formatPlan(target: Target, actions: readonly Action[]): string {
  const { bold, dim, green, yellow, red } = coloursFor(process.stdout);
  const tint = { create: green, update: yellow, delete: red, "no-op": dim, retain: dim };
  const isQuiet = ({ action, error, warning }: Action): boolean =>
    (action === "no-op" || action === "retain") && !error && !warning;
  const shown = actions.filter(isQuiet).length > QUIET_ROWS ? actions.filter((action) => !isQuiet(action)) : actions;
  const rows = shown.flatMap((line) => {
    const { action, id, slug, changes, cadence, sparesPerMonth, compressed, reason, warning, error } = line;
    const why = reason && (warning ? yellow(reason) : dim(changes ? `(${reason})` : reason));
    const summary = [changes?.join(", "), cadence && !cadence.from && cadence.to, why].filter(Boolean).join("  ");
    const details = [
      cadence?.from && `from: ${cadence.from}`,
      cadence?.from && `to:   ${cadence.to}`,
      sparesPerMonth !== undefined &&
        dim(`costs about ${plural(sparesPerMonth, "spare firing")} a month, which the wrapper drops`),
      compressed && dim("stored compressed, as the prompt is too long for Tilde as text"),
      error && red(`error: ${error}`),
    ];
    return [
      [`  ${tint[action](action)}`, printable(slug ?? id ?? ""), summary],
      ...details.flatMap((detail) => (detail ? [["", "", detail]] : [])),
    ];
  });
  const counts = KINDS.map((kind) => `${actions.filter(({ action }) => action === kind).length} ${kind}`);
  return [bold(formatTarget(target)), table(rows), `Plan: ${counts.join(", ")}.`].filter(Boolean).join("\n\n");
}
