import { RoutineError } from "../base/errors.js";
import { byCodeUnit, plural, printable } from "../base/text.js";
import type { Manifest } from "../model/manifest.js";
import { promptOf, splitMarker } from "../model/marker.js";
import type { Target } from "../tilde/open.js";
import { routineIdOf } from "../tilde/rest/ids.js";
import type { RemoteRoutine } from "../tilde/rest/records.js";
import { writeOf } from "./compare.js";
import { decide, type Policy, type Step } from "./decide.js";

/** What would make Tilde match the manifest, with the steps that stop a routine first. A pure function. */
export function planSteps(target: Target, manifest: Manifest, remotes: RemoteRoutine[], policy: Policy): Step[] {
  const unmatched = new Map(remotes.map((remote) => [remote.id, remote]));
  const authored = manifest.routines.map((routine) => {
    const write = writeOf(target, routine);
    const remote = unmatched.get(write.id);
    unmatched.delete(write.id);
    return decide(target, write, remote, policy);
  });
  const others = [...unmatched.values()]
    .filter(({ agentId, stamp }) => agentId === target.agentId || stamp?.installation === target.installation)
    .map((remote) => decide(target, undefined, remote, policy))
    .sort(({ action: a }, { action: b }) => byCodeUnit(a.slug ?? `~${a.id}`, b.slug ?? `~${b.id}`));
  noteCopies(target, manifest, others);
  // Another agent's routine is of interest only if it still runs, such as one left behind by a change of agentId.
  const matters = ({ action, remote }: Step): boolean =>
    remote?.agentId === target.agentId || action.slug !== undefined || action.warning === true;
  const steps = [...authored, ...others.filter(matters)];
  return [...steps.filter(isStop), ...steps.filter((step) => !isStop(step))];
}

/** These go first, so that a renamed routine is never on under both names. */
export function isStop({ operation, remote }: Step): boolean {
  return operation !== undefined && (operation.kind !== "put" || (remote !== undefined && !operation.write.enabled));
}

/** Why no step of the plan may be applied, if there is a reason. */
export function refusalOf(manifest: Manifest, steps: Step[], policy: Policy): RoutineError | undefined {
  const contested = steps.filter((step) => step.contested).length;
  if (contested > 0) {
    const hint = "Check the team and the installation setting. To take them over, deploy with --adopt.";
    return new RoutineError(
      "installation-conflict",
      `Another installation owns ${plural(contested, "routine")} of this manifest. Nothing was written.`,
      hint,
    );
  }
  const stops = steps.filter(isStop).length;
  if (manifest.routines.length > 0 || stops === 0 || policy.allowEmpty) return undefined;
  const message = `The manifest is empty, and would stop ${plural(stops, "deployed routine")}. Nothing was written.`;
  return new RoutineError(
    "manifest-empty",
    message,
    "Check agentDir. If every routine is meant to go, deploy with --allow-empty.",
  );
}

function noteCopies(target: Target, { routines }: Manifest, steps: Step[]): void {
  const strangers = steps.filter(({ action, remote }) => action.slug === undefined && remote?.enabled);
  if (strangers.length === 0) return;
  const signs = new Map(
    routines.flatMap(({ slug, prompt }) => [slug, prompt, routineIdOf(target, slug)].map((sign) => [sign, slug])),
  );
  for (const { action, remote } of strangers) {
    const { id, agentId, name, instruction, stamp } = remote as RemoteRoutine;
    const stamped = stamp?.installation === target.installation ? stamp.slug : undefined;
    const slug = [splitMarker(instruction)?.routineId, stamped, name, promptOf(instruction)]
      .map((sign) => sign && signs.get(sign))
      .find(Boolean);
    if (stamped !== undefined && agentId !== target.agentId)
      action.reason = `not ours, but this installation's ${printable(stamped, 80)} on the agent "${printable(agentId, 80)}": it still runs`;
    else if (slug) action.reason = `not ours, but an enabled copy of ${slug}: both will run`;
    else if (!stamp && id === routineIdOf(target, name))
      action.reason = "not ours, as it lost its stamp and left the source: it still runs";
    if (action.reason !== "not ours") action.warning = true;
  }
}
