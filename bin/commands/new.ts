import { scaffoldRoutine } from "../../compiler/edit/scaffold.js";
import { describeCron } from "../../runtime/cadence/describe.js";
import { settingsOf } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function create(slug: string, flags: CommonFlags & { cron: string; ts?: boolean }): Promise<Outcome> {
  const file = scaffoldRoutine(settingsOf(flags), slug, flags.cron, flags.ts ?? false);
  const next = "It is switched off. Write its prompt, then set enabled to true.";
  return { json: { file }, text: () => `Created ${file}\n${describeCron(flags.cron)}\n${next}` };
}
