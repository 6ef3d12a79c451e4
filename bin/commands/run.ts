import { RoutineError } from "../../runtime/base/errors.js";
import { printable } from "../../runtime/base/text.js";
import { runRoutine, type StartedRun } from "../../runtime/status/run-now.js";
import { basisOf } from "../basis.js";
import { currentManifest } from "../manifests.js";
import { failure } from "../output/report.js";
import { paintStatus } from "../output/runs.js";
import { note, print, withBinName } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

interface RunFlags extends CommonFlags {
  follow?: boolean;
  deployed?: boolean;
  timeout?: number;
}

function orAsDeployed(error: unknown): never {
  if (!(error instanceof RoutineError && error.code === "source-invalid")) throw error;
  throw new RoutineError(error.code, error.message, `${error.hint} To run what Tilde has, pass --deployed.`);
}

export async function run(slug: string, flags: RunFlags): Promise<Outcome> {
  const { follow, deployed, timeout } = flags;
  // Printed at once, so that the ids are there even if following is cut short.
  let started: StartedRun | undefined;
  const onStarted = (run: StartedRun): void => {
    const { runId, sessionId } = run;
    started = run;
    print(
      process[flags.json ? "stderr" : "stdout"],
      `Started ${printable(slug)}\n  run      ${runId}\n  session  ${printable(sessionId)}`,
    );
    if (follow) note("Waiting for the run to end. Ctrl-C stops the waiting, not the run.");
  };
  const from = deployed
    ? (await basisOf(undefined, flags)).from
    : await currentManifest(undefined, flags).catch(orAsDeployed);
  const result = await runRoutine(from, slug, {
    follow,
    deployed,
    timeoutMs: timeout && timeout * 1000,
    onStarted,
  }).catch((error) => failure(error, started));
  if ("json" in result) return result;
  const { status, turnId, error, reason, skipped } = result;
  const why =
    status === "running"
      ? withBinName(
          `No result ${timeout ? `after ${timeout} s` : "in the time that a run has by default"}. See "openbot routine runs ${printable(slug)}" later.`,
        )
      : error;
  const lines = [
    turnId && `  turn     ${printable(turnId)}`,
    status && `  status   ${paintStatus({ status, reason, skipped })}`,
    why,
  ];
  return {
    json: result,
    text: () => lines.filter(Boolean).join("\n"),
    failed: Boolean(follow) && status !== "completed",
  };
}
