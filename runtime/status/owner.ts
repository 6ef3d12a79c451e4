// Reaching an agent's routines by a manifest or, where there is none, by the settings alone.
import { RoutineError } from "../base/errors.js";
import { printable } from "../base/text.js";
import type { Manifest } from "../model/manifest.js";
import type { Deployed, Scheduler } from "../scheduler/scheduler.js";
import { openScheduler, type RemoteOptions } from "../tilde/open.js";

/** Whose routines, in place of a manifest. Tilde's stamps then say what was deployed. */
export interface Owner {
  agentId: string;
  /** Default: the only one that has routines on the agent. */
  installation?: string | undefined;
}

export interface Listing {
  scheduler: Scheduler;
  manifest: Manifest | undefined;
  listed: Deployed[];
}

const NAMED_INSTALLATIONS = 5;

export function isManifest(from: Manifest | Owner): from is Manifest {
  return "routines" in from;
}

export async function listFor(
  from: Manifest | Owner,
  options: RemoteOptions,
  ownAgentOnly = !isManifest(from),
): Promise<Listing> {
  const manifest = isManifest(from) ? from : undefined;
  const { agentId, installation = "default" } = from;
  const scheduler = await openScheduler(manifest ?? { agentId, installation, routines: [] }, options);
  const listed = await scheduler.list({ signal: options.signal, ownAgentOnly });
  const chosen = manifest ? installation : (chooseInstallation(from, listed) ?? installation);
  return chosen === installation
    ? { scheduler, manifest, listed }
    : listFor({ agentId, installation: chosen }, options);
}

/** Undefined if the agent has no routine with a stamp. */
function chooseInstallation({ agentId, installation }: Owner, listed: Deployed[]): string | undefined {
  const stamps = listed.flatMap(({ slug, stamp }) => (stamp && stamp.slug === slug ? stamp : []));
  const found = [...new Set(stamps.map((stamp) => stamp.installation))].sort();
  if (installation === undefined ? found.length <= 1 : found.length === 0 || found.includes(installation))
    return installation ?? found[0];
  const names = found.slice(0, NAMED_INSTALLATIONS).map((name) => `"${printable(name, 80)}"`);
  const none = installation === undefined ? "" : `, and none of "${printable(installation, 80)}"`;
  throw new RoutineError(
    "installation-conflict",
    `The agent "${printable(agentId)}" has routines of the installation ${names.join(" and ")}${none}.`,
    "Name the one that you mean with --installation.",
  );
}
