// What `diff` shows. It names the fields that changed, and never quotes a prompt, a label or a description.
import { plural, printable } from "../../runtime/base/text.js";
import { cadenceOf } from "../../runtime/cadence/cadence.js";
import type { Difference, RoutineChange } from "../../runtime/model/diff.js";
import type { Routine } from "../../runtime/model/manifest.js";
import { coloursFor } from "./terminal.js";

/** GitHub drops a job summary of more than 1 MiB. */
const SUMMARY_LENGTH = 500_000;
const SIGNS = { added: "+", changed: "~", removed: "-" } as const;

export function diffText(difference: Difference): string {
  const { bold, dim } = coloursFor(process.stdout);
  const lines = difference.routines.flatMap((routine) => {
    const [before, after] = cadencesOf(routine);
    const cadences = before && after ? [`${dim("was")} ${before}`, `${dim("now")} ${after}`] : [before || after];
    return [
      `${SIGNS[routine.change]} ${bold(routine.slug)}  ${changeOf(routine)}`,
      ...cadences.map((line) => `    ${line}`),
    ];
  });
  return [...lines, ...(lines.length > 0 ? [""] : []), ...totalsOf(difference)].join("\n");
}

export function diffMarkdown(difference: Difference): string {
  const { routines } = difference;
  let markdown = `\n### Routines\n\n${totalsOf(difference).map(asText).join("\n\n")}\n\n`;
  if (routines.length > 0) markdown += "| Routine | Change | Was | Now |\n|---|---|---|---|\n";
  for (const [index, routine] of routines.entries()) {
    if (markdown.length > SUMMARY_LENGTH)
      return `${markdown}\nThe step's log has ${plural(routines.length - index, "more routine")}.\n`;
    markdown += `| \`${routine.slug}\` | ${[changeOf(routine), ...cadencesOf(routine)].map(asText).join(" | ")} |\n`;
  }
  return markdown;
}

function changeOf({ change, fields }: RoutineChange): string {
  return fields ? `${change}: ${fields.join(", ")}` : change;
}

/** Before and after. The first is empty if they are the same. */
function cadencesOf({ before, after }: RoutineChange): [string, string] {
  const [was = "", now = ""] = [before, after].map((routine) => routine && cadenceText(routine));
  return [was === now ? "" : was, now];
}

function cadenceText(routine: Routine): string {
  const cadence = cadenceOf(routine);
  return `${cadence.describe()}: ${routine.enabled ? runsText(cadence.runsPerMonth) : "switched off"}`;
}

function runsText(runs: number): string {
  return runs < 1 ? "less than 1 run a month" : `${plural(runs, "run")} a month`;
}

function totalsOf({ base, current, settings, routines }: Difference): string[] {
  const name = (value: string | undefined): string => (value === undefined ? "none" : `"${printable(value, 100)}"`);
  const lines = settings.map(
    (setting) => `The ${setting} was ${name(base[setting])}, and is now ${name(current[setting])}.`,
  );
  const where = current.environment === undefined ? "" : ` in ${current.environment}`;
  if (routines.length === 0) return [...lines, `No routine changed${where}.`];
  const counts = Object.keys(SIGNS).map((kind) => `${routines.filter(({ change }) => change === kind).length} ${kind}`);
  const [was, now] = [base, current].map((manifest) =>
    Math.round(
      manifest.routines.reduce((sum, routine) => sum + (routine.enabled ? cadenceOf(routine).runsPerMonth : 0), 0),
    ),
  );
  return [
    ...lines,
    `${counts.join(", ")}${where}. Runs a month, in all: ${now}${was === now ? ", as before" : `, from ${was}`}.`,
  ];
}

/** Markdown that shows the text as it is. */
function asText(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~$]/g, "\\$&");
}
