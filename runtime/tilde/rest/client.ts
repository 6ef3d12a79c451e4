import createClient from "openapi-fetch";
import { SchedulerError } from "../../scheduler/error.js";
import { type Timing, withRetries } from "../../scheduler/retry.js";
import type { Access } from "../access.js";
import type { paths } from "./api.generated.js";
import { bodyOfSwitchOff, bodyOfWrite } from "./bodies.js";
import { type Call, callOnce } from "./call.js";
import { readPages } from "./pages.js";
import type { CallOptions, Execution, RemoteRoutine, RestClient, Turn } from "./records.js";
import {
  AgentReply,
  DeleteReply,
  ExecutionReply,
  type Page,
  pageOf,
  RoutineReply,
  RunReply,
  TurnReply,
  type Wire,
} from "./replies.js";

export const CONCURRENCY = 16;
export const PAGE_SIZE = 100;
/** Enough rows to tell that a list is newest first, and not so by chance. */
const PROBE_SIZE = 12;
const ROUTINE = "/api/v1/team/{team_id}/automations/{routine_id}";
const TURNS_ACTION = "list the agent's turns";
const [RoutinePage, ExecutionPage, TurnPage] = [pageOf(RoutineReply), pageOf(ExecutionReply), pageOf(TurnReply)];

/** Tilde's REST API, through the client generated from openapi.yaml. */
export function restClient(access: Access, timing: Timing = {}, retry: typeof withRetries = withRetries): RestClient {
  const client = createClient<paths>({
    baseUrl: access.baseUrl,
    headers: { "x-api-key": access.apiKey, "x-tilde-org-id": access.orgId },
    redirect: "manual",
  });
  const team = { team_id: access.teamId };
  const byId = (id: string): { path: { team_id: string; routine_id: string } } => ({
    path: { ...team, routine_id: id },
  });
  const once = <Reply>(call: Call<Reply>): Promise<Reply> => callOnce(access, timing.timeoutMs ?? 15_000, call);
  const retried = <Reply>(call: Call<Reply>): Promise<Reply> => retry(() => once(call), timing, call.signal);
  const put = (id: string, body: Wire["PutRoutineBody"], options?: CallOptions): Promise<RemoteRoutine> =>
    once({
      ...options,
      action: "save the routine",
      schema: RoutineReply,
      send: (init) => client.PUT(ROUTINE, { ...init, params: byId(id), body }),
    });
  const turnPage = (query: { page_size: number; session_id?: string }, options?: CallOptions): Promise<Page<Turn>> =>
    retried({
      ...options,
      action: TURNS_ACTION,
      schema: TurnPage,
      send: (init) =>
        client.GET("/api/v1/team/{team_id}/chatkit/agent-turn-queue", { ...init, params: { path: team, query } }),
    });

  return {
    getAgent: (agentId, options) =>
      retried({
        ...options,
        action: "read the agent",
        schema: AgentReply,
        send: (init) =>
          client.GET("/api/v1/team/{team_id}/chatkit/agents/{agent_id}", {
            ...init,
            params: { path: { ...team, agent_id: agentId } },
          }),
      }).catch(absent),

    async listRoutines(options) {
      const action = "list the routines";
      const { items } = await readPages(action, (token) =>
        retried({
          ...options,
          action,
          schema: RoutinePage,
          readsPrompts: true,
          send: (init) =>
            client.GET("/api/v1/team/{team_id}/automations", {
              ...init,
              params: { path: team, query: pageQuery(token) },
            }),
        }),
      );
      return items;
    },

    getRoutine: (id, options) =>
      retried({
        ...options,
        action: "read the routine",
        readsPrompts: true,
        schema: RoutineReply,
        send: (init) => client.GET(ROUTINE, { ...init, params: byId(id) }),
      }).catch(absent),

    putRoutine: (write, previous, options) => put(write.id, bodyOfWrite(write, previous), options),

    switchOff: (previous, stamp, options) => put(previous.id, bodyOfSwitchOff(previous, stamp), options),

    async deleteRoutine(id, options) {
      const send: Call<unknown>["send"] = (init) => client.DELETE(ROUTINE, { ...init, params: byId(id) });
      if ((await once({ ...options, action: "delete the routine", schema: DeleteReply, send })).deleted) return;
      throw new SchedulerError("refused", "Tilde did not delete the routine, which it refuses while a run holds it.", {
        transient: true,
      });
    },

    async startRun(routineId, runId, options) {
      const send: Call<unknown>["send"] = (init) =>
        client.POST(`${ROUTINE}/run`, { ...init, params: byId(routineId), body: { run_id: runId } });
      return (await retried({ ...options, action: "run the routine", schema: RunReply, send })).session_id;
    },

    // Tilde promises no order, so every page is read unless the rows show themselves to be newest first.
    async listExecutions(routineId, { count, before, sessionId, ...options }) {
      const action = "list the routine's runs";
      const wanted = (rows: Execution[]): Execution[] => (before ? rows.filter((row) => row.startedAt < before) : rows);
      const isEnough = (rows: Execution[]): boolean =>
        (sessionId !== undefined && rows.some((row) => row.sessionId === sessionId)) ||
        (wanted(rows).length >= count && isNewestFirst(rows));
      const read = (size: number, stop: (rows: Execution[]) => boolean): ReturnType<typeof readPages<Execution>> =>
        readPages(
          action,
          (token) =>
            retried({
              ...options,
              action,
              schema: ExecutionPage,
              send: (init) =>
                client.GET(`${ROUTINE}/executions`, {
                  ...init,
                  params: { ...byId(routineId), query: pageQuery(token, size) },
                }),
            }),
          stop,
        );
      const probe = await read(PROBE_SIZE, () => true);
      const { items } = probe.complete || isEnough(probe.items) ? probe : await read(PAGE_SIZE, isEnough);
      return wanted(items).sort((a, b) => b.startedAt.getTime() - a.startedAt.getTime());
    },

    async listTurns(sessionId, options) {
      const page = await readPages(TURNS_ACTION, (token) =>
        turnPage({ ...pageQuery(token), session_id: sessionId }, options),
      ).catch(absent);
      return (page?.items ?? []).sort((a, b) => a.createdAt.getTime() - b.createdAt.getTime());
    },

    async checkTurnAccess(options) {
      await turnPage({ page_size: 1 }, options);
    },
  };
}

function pageQuery(token: string | undefined, size = PAGE_SIZE): { page_size: number; next_page_token?: string } {
  return { page_size: size, ...(token && { next_page_token: token }) };
}

function isNewestFirst(rows: Execution[]): boolean {
  let descents = 0;
  for (let index = 1; index < rows.length; index++) {
    const gap = (rows[index - 1] as Execution).startedAt.getTime() - (rows[index] as Execution).startedAt.getTime();
    if (gap < 0) return false;
    if (gap > 0) descents++;
  }
  return descents >= PROBE_SIZE - 3;
}

function absent(error: unknown): undefined {
  if (error instanceof SchedulerError && error.kind === "not-found") return undefined;
  throw error;
}
