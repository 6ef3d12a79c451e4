// A run on the REST API is an execution, and the agent's turns in the session that it opened.
import type { Outcome } from "../../model/outcome.js";
import { SchedulerError } from "../../scheduler/error.js";
import type { CallOptions, RunPage, RunQuery, RunRecord, StartedRun } from "../../scheduler/scheduler.js";
import { outcomeOf, outcomeOfTurn } from "./outcome.js";
import type { Execution, RemoteRoutine, RestClient } from "./records.js";
import { triggerKindOf } from "./routine.js";
import { decidingTurn } from "./turns.js";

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
  const listed = "kept" in run ? (run.kept as Execution) : undefined;
  if (sessionId && turns.length === 0 && !listed?.errorText) await requireTurnQueue(client);
  if ("kept" in run) return outcomeOf(run.kept as Execution, turns, now);
  const turn = decidingTurn(turns);
  if (turn) return outcomeOfTurn(turn);
  // A run that Tilde could not hand off has no turn, and never will.
  const executions = await client.listExecutions(run.routineId, { count: 1, sessionId: run.sessionId, signal });
  const execution = executions.find((row) => row.sessionId === sessionId);
  return execution?.errorText ? outcomeOf(execution, [], now) : { status: "running" };
}

const PROBE_HOLDS_MS = 10_000;
const probes = new WeakMap<RestClient, { at: number; done: Promise<void> }>();

/** A session with no turns looks the same as a Tilde with no turn queue. One probe tells them apart for many runs. */
function requireTurnQueue(client: RestClient): Promise<void> {
  const last = probes.get(client);
  if (last && performance.now() - last.at < PROBE_HOLDS_MS) return last.done;
  const done = client.checkTurnAccess().catch((error) => {
    if (!(error instanceof SchedulerError && error.kind === "not-found")) throw error;
    const hint = "Check the base URL, and ask Tilde whether this API still serves your team.";
    throw new SchedulerError("not-found", "Tilde's turn queue answers 404, so no run's ending can be read.", { hint });
  });
  probes.set(client, { at: performance.now(), done });
  return done;
}
