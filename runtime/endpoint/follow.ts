import type { TerminalStatus } from "../model/ending.js";
import { DONE, type EventRelay, errorEvent, isEventStream } from "./events.js";

export interface End {
  status: TerminalStatus;
  error?: unknown;
}

/** What following a response needs of its turn. */
export interface Followed {
  readonly relay: EventRelay;
  readonly isOver: boolean;
  /** False for ordinary chat, whose own chunks are left to speak for it. */
  readonly isRun: boolean;
  /** Resolves after `onFinish`. */
  readonly ended: Promise<End>;
  end(end: End): void;
  cancel(): void;
  errorText(status: TerminalStatus): string;
  /** Runs work as part of the turn, which fails if the work does. */
  perform(work: () => Promise<void>): Promise<void>;
}

type Controller = ReadableStreamDefaultController<Uint8Array>;

/** The handler's response, read only as fast as Tilde takes it, and closed only after the turn has ended. */
export async function follow(response: Response, turn: Followed): Promise<Response> {
  const natural: TerminalStatus = response.ok ? "completed" : "failed";
  if (!response.body) {
    turn.end({ status: natural });
    await turn.ended;
    return response;
  }
  const reader = response.body.getReader();
  const relay = isEventStream(response) ? turn.relay : undefined;
  let isCancelled = false;

  const pull = async (controller: Controller): Promise<void> => {
    for (let sent = false; !sent && !turn.isOver; ) {
      const { done, value } = await reader.read();
      if (turn.isOver) return;
      const bytes = relay ? Buffer.from(relay.feed(value)) : value;
      sent = Boolean(bytes?.length);
      if (bytes?.length) controller.enqueue(bytes);
      if (done || relay?.verdict === "needs-interaction")
        turn.end({ status: relay?.verdict ?? (turn.isRun && relay?.isCutShort ? "failed" : natural) });
    }
  };

  const close = (controller: Controller, { status, error }: End): void => {
    reader.cancel().catch(() => {});
    if (isCancelled) return;
    if (!relay) {
      if (status === natural) controller.close();
      else controller.error(error ?? new Error(turn.errorText(status)));
      return;
    }
    const owesError = status !== "completed" && !relay.sawError && (turn.isRun || status !== relay.verdict);
    if (owesError) controller.enqueue(Buffer.from(errorEvent(turn.errorText(status))));
    if (owesError || relay.sawDone) controller.enqueue(Buffer.from(DONE));
    controller.close();
  };

  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      turn.ended.then((end) => close(controller, end));
    },
    pull: (controller) => turn.perform(() => pull(controller)),
    async cancel() {
      isCancelled = true;
      turn.cancel();
      await turn.ended;
    },
  });
  const headers = new Headers(response.headers);
  headers.delete("content-length");
  return new Response(stream, { status: response.status, statusText: response.statusText, headers });
}
