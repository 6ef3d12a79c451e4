import { scaffoldRoutine } from "../../compiler/edit/scaffold.js";
import { cadenceOf } from "../../runtime/cadence/cadence.js";
import { parseCron } from "../../runtime/cadence/parse.js";
import { cronWarnings } from "../../runtime/cadence/warnings.js";
import { canonicalZone } from "../../runtime/cadence/zone-name.js";
import { note } from "../output/terminal.js";
import { settingsOf } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

interface NewFlags extends CommonFlags {
  cron: string;
  timezone: string;
  ts?: boolean;
}

export async function create(slug: string, flags: NewFlags): Promise<Outcome> {
  const spec = { cron: flags.cron, timezone: canonicalZone(flags.timezone) };
  const file = scaffoldRoutine(settingsOf(flags), slug, spec, flags.ts ?? false);
  for (const { code, message, hint } of cronWarnings(parseCron(flags.cron)))
    note(`warning[${code}]: ${message}\n  hint: ${hint}`);
  const next = "It is switched off. Write its prompt, then set enabled to true.";
  return { json: { file }, text: () => `Created ${file}\n${cadenceOf(spec).describe()}\n${next}` };
}
