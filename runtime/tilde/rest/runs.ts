// A run on the REST API is an execution, and the agent's turns in the session that it opened.
import type { Outcome } from "../../model/outcome.js";
import type { CallOptions, RunPage, RunQuery, RunRecord, StartedRun } from "../../scheduler/scheduler.js";
import { outcomeOf, outcomeOfTurns } from "./outcome.js";
import type { Execution, RemoteRoutine, RestClient } from "./records.js";
import { triggerKindOf } from "./routine.js";

export async function listRuns(
  client: RestClient,
  remote: RemoteRoutine,
  { count, before, signal }: RunQuery,
): Promise<RunPage> {
  const executions = await client.listExecutions(remote.id, { count, before, signal });
  const runs = executions.map(
    (execution): RunRecord => ({
      trigger: triggerKindOf(remote, execution),
      startedAt: execution.startedAt,
      sessionId: execution.sessionId,
      invocationId: execution.id,
      kept: execution,
    }),
  );
  return { runs, isAll: runs.length < count };
}

export async function readRun(
  client: RestClient,
  run: RunRecord | StartedRun,
  { now, signal }: CallOptions & { now: Date },
): Promise<Outcome> {
  const { sessionId } = run;
  const turns = sessionId ? await client.listTurns(sessionId, { signal }) : [];
  if ("kept" in run) return outcomeOf(run.kept as Execution, turns, now);
  const outcome = outcomeOfTurns(turns);
  if (outcome) return outcome;
  // A run that Tilde could not hand off has no turn, and never will.
  const executions = await client.listExecutions(run.routineId, { count: 1, sessionId: run.sessionId, signal });
  const execution = executions.find((row) => row.sessionId === sessionId);
  return execution?.errorText ? outcomeOf(execution, [], now) : { status: "running" };
}
