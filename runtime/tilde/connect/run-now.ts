// Tilde starts a run once for a thread and a key, but opens a thread at every request. So a key's thread is found by
// its title. If two processes race past that, the runner's claim on the token lets only one of them run.
import { SchedulerError } from "../../scheduler/error.js";
import { hasTriesLeft, pauseAfter } from "../../scheduler/retry.js";
import type { CallOptions, Deployed, StartedRun } from "../../scheduler/scheduler.js";
import { type Chat, readThread, searchThreads, threadWithRun } from "./chat.js";
import { hasKind } from "./failure.js";
import { ChatService } from "./generated/tilde/provider/tilde/v1/chat_pb.js";
import { opensWithMarker } from "./marker.js";
import { manualObjective } from "./objective.js";
import { remoteOf } from "./routine.js";
import { manualQuery, manualTitle, manualToken, titleReader } from "./title.js";

/** By token, the last call in this process. The next waits for it, whichever scheduler it came through. */
const underWay = new Map<string, Promise<unknown>>();

export async function runNow(
  chat: Chat,
  routine: Deployed,
  key: string,
  { signal }: CallOptions = {},
): Promise<StartedRun> {
  const token = manualToken(routine.id, key);
  const go = (): Promise<StartedRun> => start(chat, routine, token, signal);
  const started = underWay.get(token)?.then(go, go) ?? go();
  underWay.set(token, started);
  return started.finally(() => {
    if (underWay.get(token) === started) underWay.delete(token);
  });
}

async function start(
  chat: Chat,
  routine: Deployed,
  token: string,
  signal: AbortSignal | undefined,
): Promise<StartedRun> {
  const objective = manualObjective(remoteOf(routine).prompt, token);
  if (!objective)
    throw new SchedulerError("refused", "The routine's prompt in Tilde has lost its marker.", {
      hint: "Deploy again with --adopt.",
    });
  const threadId = await threadFor(chat, routine, token, signal);
  const { run } = await chat
    .read(
      ChatService.method.startRun,
      { threadId, agentId: chat.agentId, objective, idempotencyKey: token },
      { action: "start a run", signal, isWhole: ({ run }) => Boolean(run?.id) },
    )
    .catch(async (error) => {
      if (!hasKind(error, "refused", "conflict")) throw error;
      // Tilde also refuses a key that has started a run, once a deploy has changed the objective.
      const earlier = (await readThread(chat, threadId, false, signal))?.session?.run;
      if (earlier && opensWithMarker(earlier.objective)) return { run: earlier };
      throw new SchedulerError(
        "refused",
        "Tilde refused to start the run, as it does when the agent is offline or paused.",
        {
          hint: '"openbot routine doctor" shows which.',
        },
      );
    });
  return { routineId: routine.id, runId: run?.id as string, sessionId: threadId };
}

async function threadFor(
  chat: Chat,
  { name }: Deployed,
  token: string,
  signal: AbortSignal | undefined,
): Promise<string> {
  const { client, agentId } = chat;
  const readTitle = titleReader(name);
  const find = async (): Promise<string[]> =>
    (await searchThreads(chat, manualQuery(token), signal)).items
      .filter(({ title }) => readTitle(title)?.token === token)
      .map(({ id }) => id);
  const open = async (): Promise<string> => {
    client.timing.onTry?.(1);
    const { thread } = await chat.send(
      ChatService.method.createThread,
      { title: manualTitle(name, client.now(), token), primaryAgentId: agentId, participants: [{ agentId }] },
      { action: "open a thread", signal, isWhole: ({ thread }) => Boolean(thread?.id) },
    );
    return thread?.id as string;
  };

  let ids = await find();
  for (let tries = 1; ids.length === 0; tries++) {
    const opened = await open().catch(async (error) => {
      if (!(error instanceof SchedulerError && error.transient && hasTriesLeft(error, tries))) throw error;
      await pauseAfter(error, tries, client.timing, signal);
      return [];
    });
    // The reply may be all that was lost, and another caller may have opened one meanwhile.
    ids = [...new Set((await find()).concat(opened))];
  }
  return (ids.length > 1 && (await threadWithRun(chat, ids, signal))) || (ids.sort()[0] as string);
}
