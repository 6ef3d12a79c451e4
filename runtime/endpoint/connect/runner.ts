// The ingress of Tilde's Connect API: the SDK's `ctx` in, an ending line and the run's status out.
import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../../base/bounded.js";
import { HOUR_MS } from "../../base/time.js";
import { type Ending, endingText } from "../../model/ending.js";
import { type Admission, type Arrival, type Invocation, patienceMs } from "../../run/arrival.js";
import { kindOf, type Observer } from "../../run/observer.js";
import { checkOptions, type RunOptions } from "../../run/options.js";
import { REHEARSE } from "../../run/rehearsal.js";
import { Runs } from "../../run/runs.js";
import { endingLine } from "../../tilde/connect/ending-line.js";
import { arrivalIn, type RunnerContext } from "./context.js";
import { callHandler, type RunnerHandler } from "./handler.js";
import { runnerRehearser } from "./rehearse.js";

export interface RunnerOptions<Context extends RunnerContext = RunnerContext> extends RunOptions {
  /** For each invocation of a routine's run. Chat has no limit. Default: an hour. */
  timeoutMs?: number | undefined;
  /** The agent's one ordinary handler. In a routine's run, `ctx.objective` is `prompt`. */
  handler: RunnerHandler<Context>;
}

const WRITE_MS = 10_000;
const RETRY_MS = 1000;

/** Wraps the `run` of an agent on Tilde's Connect API, so that each tick of a routine becomes at most one run. */
export function routineRunner<Context extends RunnerContext = RunnerContext>(
  options: RunnerOptions<Context>,
): (ctx: Context) => Promise<void> {
  const { timeoutMs = HOUR_MS, handler } = options;
  checkOptions("routineRunner", { ...options, timeoutMs });
  const runs = new Runs(options);

  async function run(ctx: Context): Promise<unknown> {
    const at = performance.now();
    const { arrival, routineId, authored } = arrivalIn(ctx);
    const ids = { routineId, sessionId: ctx.threadId };
    const isChat = arrival.kind === "chat";
    // A suspension lets admission finish, so that the run is on record, with its tick, when it resumes.
    const isCancelled = (): boolean => ctx.signal.aborted && !ctx.shouldSuspend;
    const invocation = { at, timeoutMs: isChat ? undefined : timeoutMs, ids, isCancelled };
    const admission = await admit(runs, arrival, invocation, ctx.signal);
    const writeBack = (ending: Ending): Promise<void> => endRun(ctx, ending, runs.observer, ids);
    if (admission.kind === "duplicate") return undefined;
    if (admission.kind === "ended") return writeBack(admission.ending);
    if (admission.kind === "unavailable")
      return ctx.shouldSuspend ? undefined : writeBack({ status: "failed", reason: "unavailable" });

    const { turn } = admission;
    const answer = callHandler(turn, ctx, handler, authored);
    await turn.over;
    // The SDK must see a chat, and a suspension, as it would without us.
    if (isChat || turn.isSuspended) return answer;
    return writeBack(await turn.ended);
  }

  return Object.assign(run as (ctx: Context) => Promise<void>, {
    [REHEARSE]: runnerRehearser({ ...options, timeoutMs }),
  });
}

/** Tilde never fires a tick again, so a store that is down for a moment is waited for here. */
async function admit(runs: Runs, arrival: Arrival, invocation: Invocation, signal: AbortSignal): Promise<Admission> {
  const { at, timeoutMs = 0 } = invocation;
  for (;;) {
    const admission = await runs.admit(arrival, invocation);
    if (admission.kind !== "unavailable" || performance.now() + RETRY_MS > at + patienceMs(timeoutMs)) return admission;
    if (await sleep(RETRY_MS, false, { signal }).catch(() => true)) return admission;
  }
}

/** Tells `status` and Tilde how the run ended. It rejects, which fails the run in Tilde, unless all is well. */
async function endRun(ctx: RunnerContext, ending: Ending, observer: Observer, ids: object): Promise<void> {
  const attempt = (write: () => unknown): Promise<unknown> => within(WRITE_MS, (async () => write())());
  await attempt(() => ctx.reason(endingLine(ending, ctx))).catch((error) => {
    // After a cancellation Tilde takes no more, and has the ending already.
    if (!ctx.signal.aborted) observer.log("error", { event: "routine.unrecorded", ...ids, errorKind: kindOf(error) });
  });
  const { status } = ending;
  if (status !== "completed" && status !== "skipped") throw new Error(endingText(ending));
  // The SDK may lose the line without a word, and Tilde's "completed" would then make a skip pass for work done.
  // The capability is denied by default.
  if (status === "completed") await attempt(() => ctx.setRunStatus("completed")).catch(() => {});
}
