import { randomUUID } from "node:crypto";
import { within } from "../../base/bounded.js";
import type { RunOptions } from "../../run/options.js";
import { type Rehearse, rehearsalTurn } from "../../run/rehearsal.js";
import type { RoutineTransport } from "../../run/transport.js";
import type { RunnerContext } from "./context.js";
import { callHandler, type RunnerHandler } from "./handler.js";
import type { Result } from "./result.js";

const TEXT_MS = 250;

/** Runs the handler on a stand-in for the SDK's `ctx`, which reaches no Tilde. */
export function runnerRehearser<Context extends RunnerContext>(
  options: RunOptions & { handler: RunnerHandler<Context>; timeoutMs: number },
): Rehearse {
  return async (rehearsal) => {
    const turn = rehearsalTurn(rehearsal, options.timeoutMs, options.context !== false);
    const { invocationId, sessionId } = turn.transport as RoutineTransport;
    const agentId = randomUUID();
    const ctx = {
      objective: "",
      runId: invocationId,
      invocationId: randomUUID(),
      threadId: sessionId,
      agentId,
      participants: [{ id: randomUUID(), name: "agent", agentId, active: true }],
      // As the SDK's does after a run that failed, it aborts once the turn is over.
      signal: turn.signal,
      shouldSuspend: false,
      tools: {},
      setRunStatus: async () => {},
      reason: async () => {},
      ...rehearsal.ctx,
    };
    const answer = callHandler(turn, ctx as unknown as Context, options.handler, rehearsal.prompt);
    const end = await turn.ended;
    const said = answer.then((result) => (typeof result === "string" ? result : (result as Result | undefined)?.text));
    // A handler that was cut short may never answer.
    const text = await within(TEXT_MS, said).catch(() => undefined);
    return { ...end, text: typeof text === "string" && text ? text : undefined, usage: turn.witness.usage };
  };
}
