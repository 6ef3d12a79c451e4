// Calls the handler for a turn, and makes its answer and the turn's ending into the response that Tilde gets.
import { type Ending, endingText } from "../../model/ending.js";
import type { End, Turn } from "../../run/turn.js";
import { DONE, EventRelay, eventOf, isEventStream, STREAM_HEADERS } from "./events.js";

type Controller = ReadableStreamDefaultController<Uint8Array>;

/** A stream that says only how a run ended. After a 5xx, Tilde would deliver it again. */
export function endingResponse(ending: Ending, isRun = true): Response {
  const events =
    ending.status === "completed"
      ? eventOf({ type: "start" }) + eventOf({ type: "finish" })
      : errorEvent(ending, isRun);
  return new Response(events + DONE, { headers: STREAM_HEADERS });
}

function errorEvent(ending: Ending, isRun: boolean): string {
  return eventOf({ type: "error", errorText: isRun ? endingText(ending) : `The turn ended: ${ending.status}.` });
}

export async function respond(turn: Turn, callHandler: () => Response | Promise<Response>): Promise<Response> {
  if (turn.isOver) return endingResponse(await turn.ended, turn.isRun);
  const answer = turn.perform(callHandler);
  try {
    // A handler may ignore its signal, so the turn does not wait for it.
    const response = await Promise.race([answer, turn.ended.then(() => undefined)]);
    if (!turn.isOver) {
      if (!response) throw new TypeError("The handler returned no Response.");
      const isRelayed = response.body && (!turn.isRun || (response.ok && isEventStream(response)));
      if (isRelayed) return relayed(response, turn);
      await endWithoutStream(response, turn);
      const { status } = await turn.ended;
      if (!turn.isRun || (response.status === 202 && turn.standing && status === "completed")) return response;
    }
  } catch (error) {
    turn.fail(error);
    // Ordinary chat fails as it would without us.
    if (!turn.isRun && (await turn.ended).status === "failed") throw error;
  }
  answer.then((late) => late?.body?.cancel()).catch(() => {});
  return endingResponse(await turn.ended, turn.isRun);
}

async function endWithoutStream(response: Response, turn: Turn): Promise<void> {
  const { ok, status, body } = response;
  if (!turn.isRun) return turn.end({ status: ok ? "completed" : "failed" });
  if (!ok) {
    const error = Object.assign(new Error(`The handler answered HTTP ${status}.`), { code: `HTTP ${status}` });
    return turn.end({ status: "failed", reason: "http-error", error });
  }
  // Tilde's agent template answers 202 to a continuation that finds no work left.
  if (status === 202 && turn.standing) return turn.end(turn.standing);
  // The work may go on while the body is read, and a tool may yet report its outcome.
  await Promise.race([turn.perform(() => body?.pipeTo(new WritableStream(), { signal: turn.signal })), turn.ended]);
  turn.end({ status: "failed", reason: "not-a-stream" });
}

/** The handler's response, read only as fast as Tilde takes it, and closed only after the turn has ended. */
function relayed(response: Response, turn: Turn): Response {
  const natural = response.ok ? "completed" : "failed";
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  const relay = isEventStream(response) ? new EventRelay(turn) : undefined;
  turn.witness = relay ?? {};
  let isCancelled = false;

  const pull = async (controller: Controller): Promise<void> => {
    for (let sent = false; !sent && !turn.isOver; ) {
      const { done, value } = await reader.read();
      if (turn.isOver) return;
      const bytes = relay ? Buffer.from(relay.feed(value)) : value;
      sent = Boolean(bytes?.length);
      if (bytes?.length) controller.enqueue(bytes);
      if (done || relay?.needsPerson) turn.end(relay && response.ok ? relay.ending : { status: natural });
    }
  };

  const close = (controller: Controller, end: End): void => {
    reader.cancel().catch(() => {});
    if (isCancelled) return;
    if (!relay) {
      if (end.status === natural) controller.close();
      else controller.error(end.error ?? new Error(`The turn ended: ${end.status}.`));
      return;
    }
    const isCompleted = end.status === "completed";
    // A chat's own chunks are left to speak for it.
    const owesError = !isCompleted && !relay.sawError && (turn.isRun || end.status !== relay.ending.status);
    const last = relay.rest(isCompleted) + (owesError ? errorEvent(end, turn.isRun) : "");
    if (last || relay.sawDone) controller.enqueue(Buffer.from(last + DONE));
    controller.close();
  };

  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      turn.ended.then((end) => close(controller, end));
    },
    pull: (controller) => turn.perform(() => pull(controller)).catch((error) => turn.fail(error)),
    async cancel() {
      isCancelled = true;
      turn.interrupt("cancelled");
      await turn.ended;
    },
  });
  const headers = new Headers(response.headers);
  headers.delete("content-length");
  return new Response(stream, { status: response.status, statusText: response.statusText, headers });
}
