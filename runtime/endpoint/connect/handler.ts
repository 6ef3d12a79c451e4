// One call of a Connect agent's handler, and what its result says of the work.
import { endingOfFinish } from "../../model/ending.js";
import type { TurnContext } from "../../run/options.js";
import { numbersIn, type Turn } from "../../run/turn.js";
import type { RunnerContext } from "./context.js";

export type RunnerHandler<Context> = (ctx: Context, turn: TurnContext) => unknown;

/** The fields that are read of a handler's result. Each may be a promise, as in what `streamText` gives. */
export interface Result {
  finishReason?: unknown;
  totalUsage?: unknown;
  usage?: unknown;
  text?: unknown;
}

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
    // Reading a streaming result drives its stream, which in a chat is the handler's business.
    const finishReason = turn.isRun && !ctx.shouldSuspend ? await result?.finishReason : undefined;
    if (turn.isRun && !ctx.shouldSuspend)
      turn.witness = { usage: numbersIn(await (result?.totalUsage ?? result?.usage)) };
    if (ctx.shouldSuspend) turn.suspend();
    else turn.end(endingOfFinish(finishReason));
    return result;
  });
  answer.catch((error) => (ctx.shouldSuspend ? turn.suspend() : turn.fail(error)));
  return answer;
}
