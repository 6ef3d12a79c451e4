import { plural, printable } from "../../runtime/base/text.js";
import type { Manifest } from "../../runtime/model/manifest.js";
import { failing, runCheck } from "../../runtime/scheduler/check.js";
import type { Check } from "../../runtime/scheduler/scheduler.js";
import { checkTilde } from "../../runtime/status/doctor.js";
import { builtManifest, requireFresh, sourceManifest } from "../manifests.js";
import { coloursFor, table, withBinName } from "../output/terminal.js";
import { optionsOf, settingsOf } from "../project.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function doctor(flags: CommonFlags): Promise<Outcome> {
  let manifest: Manifest | undefined;
  const checks = [
    await runCheck("source", async () => {
      manifest = await sourceManifest(optionsOf(flags));
      return `${plural(manifest.routines.length, "routine")}, with no errors.`;
    }),
    await runCheck("manifest", async () => {
      const built = await builtManifest(undefined, flags);
      manifest ??= built.manifest;
      if (built.manifest.digest !== manifest.digest || manifest === built.manifest)
        await requireFresh(built.manifest, built.file, flags);
      return built.manifest.digest === manifest.digest
        ? `${printable(built.file)} is up to date.`
        : failing(`${printable(built.file)} was built with other settings. Build again.`);
    }),
  ];
  checks.push(...(await checkTilde(manifest ?? { ...settingsOf(flags), routines: [] }, manifest)));
  for (const check of checks) check.detail = withBinName(check.detail);
  return { json: { checks }, text: () => format(checks), failed: checks.some(({ ok }) => !ok) };
}

function format(checks: Check[]): string {
  const { green, red, yellow } = coloursFor(process.stdout);
  const mark = ({ ok, advice }: Check): string => (!ok ? red("FAIL") : advice ? yellow("note") : green("ok"));
  return table(checks.map((check) => [mark(check), check.name, check.detail]));
}
