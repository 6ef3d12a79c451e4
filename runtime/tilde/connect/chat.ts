// One agent's chat service, which holds its runs. Its replies hold prompts and reasoning, so no error's text is shown.
import { SchedulerError } from "../../scheduler/error.js";
import type { Client, Send } from "./client.js";
import { hasKind } from "./failure.js";
import { DeploymentService } from "./generated/tilde/management/v1/management_pb.js";
import { ChatService, type GetSessionResponse } from "./generated/tilde/provider/tilde/v1/chat_pb.js";
import type { Thread } from "./generated/tilde/types/v1/types_pb.js";
import { PAGE_SIZE, readPages } from "./pages.js";

export interface Chat {
  readonly client: Client;
  readonly agentId: string;
  send: Send;
  read: Send;
}

const DENIED_HINT =
  "Deploys work without one, but runs cannot be read or started. Use a key that may issue ingress tokens.";

/** The token is asked for at the first call, and again once Tilde stops taking it. */
export function chatOf(client: Client, agentId: string): Chat {
  let issued: Promise<string> | undefined;
  const issue = async (signal: AbortSignal | undefined): Promise<string> => {
    const call = { action: "issue an ingress token", signal };
    const { token } = await client
      .read(
        DeploymentService.method.issueIngressToken,
        { agentId },
        { ...call, isWhole: ({ token }) => /^[!-~]+$/.test(token) },
      )
      .catch((error) => {
        issued = undefined;
        throw hasKind(error, "denied") ? denied("Tilde will not issue an ingress token for the agent.") : error;
      });
    return token;
  };

  const withToken =
    (send: Send): Send =>
    async (method, input, call) => {
      for (let tries = 1; ; tries++) {
        const isOwn = issued === undefined;
        issued ??= issue(call.signal);
        const used = issued;
        const token = await used.catch((error) => {
          // Another caller asked for it, and then gave up.
          if (!isOwn && !(error instanceof SchedulerError)) return undefined;
          throw error;
        });
        try {
          if (token) return await send(method, input, { ...call, ingress: { agentId, token } });
        } catch (error) {
          if (!hasKind(error, "denied")) throw error;
          if (tries > 1) throw denied(`Tilde refused a new ingress token when asked to ${call.action}.`);
          if (issued === used) issued = undefined;
        }
      }
    };
  return { client, agentId, send: withToken(client.send), read: withToken(client.read) };
}

function denied(message: string): SchedulerError {
  return new SchedulerError("denied", message, { hint: DENIED_HINT });
}

/** As in a thread that a firing opened, until someone joins it. */
export function isAgentAlone(thread: Thread | undefined): boolean {
  return (thread?.participants.length ?? 0) <= 1;
}

/** Threads whose title or messages hold the text, in no useful order. It stops once it has `enough`. */
export function searchThreads(
  chat: Chat,
  query: string,
  signal: AbortSignal | undefined,
  enough?: number,
): Promise<{ items: Thread[]; hasMore: boolean }> {
  const action = "find a routine's runs";
  const page = async (pageToken: string): Promise<[Thread[], string]> => {
    const { sessions, nextPageToken } = await chat.read(
      ChatService.method.listSessions,
      { query, pageToken, pageSize: PAGE_SIZE },
      { action, signal, isWhole: ({ sessions }) => sessions.every(({ thread }) => thread?.id) },
    );
    return [sessions.map(({ thread }) => thread as Thread), nextPageToken];
  };
  return readPages(chat.client.access, action, page, enough);
}

/** Undefined if the thread is gone. */
export function readThread(
  chat: Chat,
  threadId: string,
  includeHistory: boolean,
  signal: AbortSignal | undefined,
): Promise<GetSessionResponse | undefined> {
  return chat
    .read(
      ChatService.method.getSession,
      { threadId, includeHistory },
      { action: "read a run", signal, isWhole: ({ session }) => Boolean(session?.thread) },
    )
    .catch((error) => {
      if (hasKind(error, "not-found")) return undefined;
      throw error;
    });
}

/** Of the threads that callers with one idempotency key opened at once, the one that has the run. */
export async function threadWithRun(
  chat: Chat,
  threadIds: string[],
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  for (const id of threadIds.toSorted()) if ((await readThread(chat, id, false, signal))?.session?.run) return id;
  return undefined;
}
