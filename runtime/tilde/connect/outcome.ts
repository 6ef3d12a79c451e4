// Where a run stands, by Tilde's statuses and the runner's ending line. Of the text that is read, none leaves here.
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { DAY_MS, MINUTE_MS } from "../../base/time.js";
import { adviceFor, type Ending, isSkipReason } from "../../model/ending.js";
import type { Outcome } from "../../model/outcome.js";
import type { CallOptions, Deployed, RunRecord, StartedRun } from "../../scheduler/scheduler.js";
import { type Chat, isAgentAlone, readThread } from "./chat.js";
import { type EndingLine, findEndingLine } from "./ending-line.js";
import { ChatService } from "./generated/tilde/provider/tilde/v1/chat_pb.js";
import type { Activity, Run } from "./generated/tilde/types/v1/types_pb.js";
import { opensWithMarker } from "./marker.js";
import { PAGE_SIZE, readPages } from "./pages.js";
import { remoteOf } from "./routine.js";

/** A thread is opened a moment before its run starts. */
const RUN_APPEARS_MS = MINUTE_MS;
/** How many of a thread's first events are read, besides its last. */
const MOST_EVENTS = 10_000;
const NOT_STARTED = "Tilde could not start it, as the agent was offline or paused. Check that the agent is running.";

interface Line extends EndingLine {
  invocationId: string;
}

export async function readRun(
  chat: Chat,
  routine: Deployed,
  which: RunRecord | StartedRun,
  { now, signal }: CallOptions & { now: Date },
): Promise<Outcome> {
  const threadId = which.sessionId ?? "";
  const reply = await readThread(chat, threadId, true, signal);
  if (!reply) return { status: "unknown" };
  const latest = reply.session?.run;
  if (!latest) return "runId" in which ? { status: "running" } : outcomeWithNoRun(routine, which, now);

  // The routine's run is the thread's first. A person or a background tool may have started others since.
  let events = reply.recentActivity.toSorted((a, b) => Number(a.sequence - b.sequence));
  const isAlone = isAgentAlone(reply.session?.thread);
  const isOurs = opensWithMarker(latest.objective) && isAlone;
  // Tilde leaves hidden tools' calls out of the last 100 events, so their count does not show whether there are more.
  if (!isOurs && reply.sequence > PAGE_SIZE) {
    const earlier = await firstEvents(chat, threadId, signal);
    events = [...earlier, ...events.filter(({ sequence }) => sequence > (earlier.at(-1)?.sequence ?? 0))];
  }
  const invocations = events.filter(({ kind }) => kind === "invocation.pending");
  const lines = endingLines(events, latest.invocationId).filter(
    ({ ending, invocationId }) =>
      ending.reason !== "not-a-run" || invocationId === (invocations[0]?.invocationId || invocationId),
  );
  const runId =
    "runId" in which ? which.runId : (lines[0]?.runId ?? (isOurs || invocations.length <= 1 ? latest.id : undefined));
  if (runId === undefined) return { status: "unknown" };
  const run = runId === latest.id ? latest : await getRun(chat, runId, signal);
  // The tick left a thread with no run, and a person then wrote in it.
  if (!opensWithMarker(run.objective))
    return isAlone || "runId" in which ? { status: "unknown" } : outcomeWithNoRun(routine, which, now);
  const heardAt = events.at(-1)?.createdAt;
  const isSilent = heardAt !== undefined && +now - timestampMs(heardAt) > DAY_MS;
  return {
    ...outcomeOf(
      run,
      lines.findLast((line) => line.runId === runId),
      isSilent,
    ),
    turnId: runId,
  };
}

function outcomeOf(
  { status, invocationStatus, invocationId }: Run,
  line: Line | undefined,
  isSilent: boolean,
): Outcome {
  const statuses = [status, invocationStatus];
  const tildes = statuses.includes("failed") ? "failed" : statuses.includes("canceled") ? "cancelled" : undefined;
  const isLive = !tildes && statuses.some((word) => ["active", "suspending", "pending", "running"].includes(word));
  if (isLive && line?.invocationId !== invocationId)
    return isSilent ? inWords({ status: "failed", reason: "abandoned" }) : { status: "running" };
  if (line && !(tildes && line.ending.status === "completed")) return inWords(line.ending);
  if (tildes) return inWords({ status: tildes, scheduledAt: line?.ending.scheduledAt });
  return { status: status === "completed" ? "completed" : "unknown" };
}

function outcomeWithNoRun(routine: Deployed, { trigger, startedAt, sessionId }: RunRecord, now: Date): Outcome {
  const { lastThreadId, lastError } = remoteOf(routine);
  const isLost = (lastThreadId === sessionId && lastError) || +now - +startedAt >= RUN_APPEARS_MS;
  if (!isLost) return { status: "running" };
  return { status: trigger === "schedule" ? "missed" : "failed", error: NOT_STARTED };
}

function inWords({ status, reason, scheduledAt }: Ending): Outcome {
  return {
    status,
    ...(status !== "completed" && { error: adviceFor(status, reason) }),
    ...(reason && { reason }),
    ...(isSkipReason(reason) && { skipped: reason }),
    ...(scheduledAt && { scheduledAt }),
  };
}

/** Each invocation's last line, oldest first. Tilde may split or join what `ctx.reason` was given. */
function endingLines(events: Activity[], latestId: string): Line[] {
  const reasoning = new Map<string, string>();
  let currentId = "";
  for (const { kind, invocationId, textDelta } of events) {
    if (kind === "invocation.pending") currentId = invocationId;
    const id = invocationId || currentId || latestId;
    if (kind === "reasoning.delta") reasoning.set(id, (reasoning.get(id) ?? "") + textDelta);
  }
  return [...reasoning].flatMap(([invocationId, text]) => {
    const line = findEndingLine(text, invocationId);
    return line ? { ...line, invocationId } : [];
  });
}

async function firstEvents(chat: Chat, threadId: string, signal: AbortSignal | undefined): Promise<Activity[]> {
  const action = "read a run's events";
  const page = async (afterCursor: string): Promise<[Activity[], string]> => {
    const request = { threadId, afterCursor, limit: PAGE_SIZE };
    const { events, hasMore, nextCursor } = await chat.read(ChatService.method.listActivity, request, {
      action,
      signal,
    });
    return [events, hasMore ? nextCursor : ""];
  };
  return (await readPages(chat.client.access, action, page, MOST_EVENTS)).items;
}

async function getRun(chat: Chat, id: string, signal: AbortSignal | undefined): Promise<Run> {
  const { run } = await chat.read(
    ChatService.method.getRun,
    { id },
    { action: "read a run", signal, isWhole: ({ run }) => Boolean(run) },
  );
  return run as Run;
}
