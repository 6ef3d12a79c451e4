import { RoutineError } from "../../runtime/base/errors.js";
import { plural, printable } from "../../runtime/base/text.js";
import { type Stopping, stopRoutines } from "../../runtime/deploy/stop.js";
import { ownStamp } from "../../runtime/scheduler/deployed.js";
import { listFor, type Owner } from "../../runtime/status/owner.js";
import { ownerOf } from "../basis.js";
import { formatTarget } from "../output/plan.js";
import { coloursFor, table } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function stop(slugs: string[] | "all", flags: CommonFlags): Promise<Outcome> {
  const owner = await ownerOf(flags);
  const installation = await installationOf(owner, flags.environment);
  const { ok, ...result } = await stopRoutines({ agentId: owner.agentId, installation }, slugs);
  return { json: { ...result, ok }, text: () => format(result), failed: !ok };
}

/** Asks Tilde only if it is not known, or to see that a named environment is the one that Tilde holds. */
async function installationOf(owner: Owner, environment: string | undefined): Promise<string> {
  if (owner.installation !== undefined && environment === undefined) return owner.installation;
  const { scheduler, listed } = await listFor(owner, {});
  const held = listed.flatMap((deployed) => ownStamp(scheduler.target, deployed)?.environment ?? []);
  if (environment !== undefined && held[0] !== undefined && !held.includes(environment)) {
    const message = `These routines belong to the environment "${printable(held[0], 80)}", so nothing was stopped.`;
    throw new RoutineError("installation-conflict", message, "Check which Tilde this is, or leave out --environment.");
  }
  return scheduler.target.installation;
}

function format({ target, routines }: Omit<Stopping, "ok">): string {
  const { bold, dim, green, red } = coloursFor(process.stdout);
  const words = { stopped: green("stopped"), "already-off": dim("already off"), failed: red("NOT stopped") };
  const count = (wanted: string): number => routines.filter(({ result }) => result === wanted).length;
  return [
    bold(formatTarget(target)),
    table(routines.map(({ slug, result, error }) => [`  ${words[result]}`, printable(slug), error ?? ""])),
    count("failed") > 0
      ? `${plural(count("failed"), "routine")} may still be on. Stop again, or switch off in Tilde's own screens.`
      : `Stopped ${plural(count("stopped"), "routine")}, going by Tilde's stamps and not the source. ` +
        "A run that has begun goes on. Only a deploy with --resume switches a stopped routine on again.",
  ].join("\n\n");
}
