// One call of a Connect agent's handler, and what its result says of the work.
import type { TurnContext } from "../../run/options.js";
import type { Turn } from "../../run/turn.js";
import type { RunnerContext } from "./context.js";
import { type Result, readResult } from "./result.js";

export type RunnerHandler<Context> = (ctx: Context, turn: TurnContext) => unknown;

const WAIT_FOR_REPLY = "thread.wait_for_reply";

/**
 * Calls the handler, and ends or suspends the turn by what it does. The promise is the handler's own, which may never
 * settle: wait for `turn.over`. `authored` is undefined for chat.
 */
export function callHandler<Context extends RunnerContext>(
  turn: Turn,
  ctx: Context,
  handler: RunnerHandler<Context>,
  authored: string | undefined,
): Promise<unknown> {
  if (authored !== undefined) {
    // Assigned, since the SDK reads it from this very object, whose private fields a copy would lose.
    ctx.objective = turn.promptFor(authored);
    if (ctx.tools) Reflect.deleteProperty(ctx.tools, WAIT_FOR_REPLY);
  }
  const { transport, signal } = turn;
  const onAbort = (): unknown => (ctx.shouldSuspend ? turn.suspend() : turn.interrupt("cancelled"));
  ctx.signal.addEventListener("abort", onAbort);
  turn.over.then(() => ctx.signal.removeEventListener("abort", onAbort));

  const answer = turn.perform(async () => {
    if (ctx.signal.aborted) onAbort();
    signal.throwIfAborted();
    const result = (await handler(ctx, { transport, prompt: ctx.objective, signal })) as Result | undefined;
    // A chat's result is the handler's business.
    const read = turn.isRun && !ctx.shouldSuspend ? await readResult(result) : undefined;
    turn.witness = { usage: read?.usage };
    if (ctx.shouldSuspend) turn.suspend();
    else turn.end(read?.ending ?? { status: "completed" });
    return result;
  });
  answer.catch((error) => (ctx.shouldSuspend ? turn.suspend() : turn.fail(error)));
  return answer;
}
