// The `ctx` that Tilde's SDK gives an agent on the Connect API, and what it says has arrived.
import { MINUTE_MS } from "../../base/time.js";
import { type Cadence, cadenceOf } from "../../cadence/cadence.js";
import type { Arrival, Firing } from "../../run/arrival.js";
import { type Objective, readObjective } from "../../tilde/connect/objective.js";

/** The part of the SDK's `ctx` that the runner uses. The handler gets the whole of it, with its own type. */
export interface RunnerContext {
  objective: string;
  readonly runId: string;
  readonly invocationId: string;
  readonly threadId: string;
  readonly agentId: string;
  /** With those who have left. */
  readonly participants: readonly { readonly userId?: string | undefined; readonly agentId?: string | undefined }[];
  readonly signal: AbortSignal;
  readonly shouldSuspend?: boolean;
  readonly tools?: object;
  setRunStatus(status: "completed" | "failed"): unknown;
  reason(text: string): unknown;
}

type Marked = Extract<Objective, { kind: "firing" }>;

export interface Arrived {
  arrival: Arrival;
  routineId?: string;
  /** A firing's text, as authored. */
  authored?: string;
}

export function arrivalIn(ctx: RunnerContext): Arrived {
  const objective = readObjective(ctx.objective);
  if (objective.kind === "chat") return { arrival: objective };
  if (!isAgentAlone(ctx)) {
    const cause = "The thread has another participant than the agent, so the marker may be that participant's.";
    return { arrival: { kind: "refusal", reason: "not-a-run", cause } };
  }
  if (objective.kind === "unreadable")
    return { arrival: { kind: "refusal", reason: "unknown-routine", cause: objective.fault } };
  // Tilde's own id for the routine never reaches the agent. A name is unique on an agent, and outlasts a re-creation.
  const routineId = `${ctx.agentId}/${objective.stamp.slug}`;
  const arrival: Arrival = {
    kind: "firing",
    routineId,
    sessionKey: ctx.runId,
    turnKey: [ctx.runId, ctx.invocationId],
    text: ctx.objective,
    resumes: true,
    identify: async () => firingOf(objective, ctx),
  };
  return { arrival, routineId, authored: objective.prompt };
}

/** This stands in for a signature: a person or another agent who starts a run is among its thread's participants. */
function isAgentAlone({ participants, agentId }: RunnerContext): boolean {
  return participants?.length === 1 && participants[0]?.agentId === agentId && !participants[0].userId;
}

function firingOf({ stamp, cause, guarded, cadence: spec }: Marked, { runId, threadId }: RunnerContext): Firing {
  const cadence = cadenceOf(spec);
  const tick = cause.trigger === "schedule" ? tickFor(cadence, cause.scheduledAt) : undefined;
  return {
    kind: "identified",
    slug: stamp.slug,
    invocationId: runId,
    sessionId: threadId,
    trigger: cause.trigger,
    cadence,
    allowsOverlap: stamp.overlap === "allow",
    time: tick?.time ?? new Date(),
    // With no spares, a firing that is no tick means that a person moved the cron in Tilde. It is for its own minute.
    isSpare: guarded && tick?.isDue === false,
    ...(cause.trigger === "manual" && { requestKey: cause.token }),
  };
}

/** After an outage Tilde fires once, with the oldest time that it missed. That stands for the latest tick since. */
function tickFor(cadence: Cadence, scheduledAt: Date): { time: Date; isDue: boolean } {
  const fired = Math.floor(scheduledAt.getTime() / MINUTE_MS) * MINUTE_MS;
  const latest = cadence.previous(new Date(Math.max(Date.now(), fired)));
  return latest.getTime() >= fired ? { time: latest, isDue: true } : { time: new Date(fired), isDue: false };
}
