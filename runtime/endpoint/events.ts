// The AI SDK's UI message stream: server-sent events, each a JSON chunk, and then [DONE].
import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { TerminalStatus } from "../model/ending.js";

export const STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache",
  "x-vercel-ai-ui-message-stream": "v1",
  "x-accel-buffering": "no",
};

export const DONE = "data: [DONE]\n\n";

/** Most chunks are text deltas, which need no parsing. */
const OF_INTEREST = /"(?:start|start-step|error|abort|finish|message-metadata|tool-approval-request)"|\\u/;

export function isEventStream({ headers }: Response): boolean {
  return (
    /^text\/event-stream/i.test(headers.get("content-type") ?? "") &&
    /^(?:identity|none)?$/.test(headers.get("content-encoding") ?? "")
  );
}

export function errorEvent(errorText: string): string {
  return `data: ${JSON.stringify({ type: "error", errorText })}\n\n`;
}

/** Passes on each whole event as it arrives, and notes how the turn is going. */
export class EventRelay {
  /** What the chunks say of the end, if they say anything. */
  verdict: TerminalStatus | undefined;
  usage: Record<string, number> | undefined;
  /** Held back, so that an error can still go before it and the turn ends only after its hook. */
  sawDone = false;
  /** Whether Tilde has been sent an `error` chunk. */
  sawError = false;
  #isOpen = false;
  #output = "";
  readonly #interactive: boolean;
  readonly #decoder = new TextDecoder();
  readonly #parser = createParser({
    onEvent: (event) => this.#onEvent(event),
    onComment: (comment) => this.#pass(`: ${comment}\n\n`),
  });

  constructor(interactive: boolean) {
    this.#interactive = interactive;
  }

  /** A message has started, and neither it nor the stream has said that it is over. */
  get isCutShort(): boolean {
    return this.#isOpen && !this.sawDone;
  }

  /** The events that these bytes complete. With none, what the end of the stream completes. */
  feed(bytes?: Uint8Array): string {
    this.#output = "";
    this.#parser.feed(bytes ? this.#decoder.decode(bytes, { stream: true }) : `${this.#decoder.decode()}\n\n`);
    return this.#output;
  }

  #onEvent({ id, event, data }: EventSourceMessage): void {
    if (data === "[DONE]") {
      this.sawDone = true;
      return;
    }
    if (this.verdict !== "needs-interaction" && OF_INTEREST.test(data)) this.#note(data);
    const fields = `${id === undefined ? "" : `id: ${id}\n`}${event ? `event: ${event}\n` : ""}`;
    this.#pass(`${fields}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`);
  }

  #pass(text: string): void {
    if (this.verdict !== "needs-interaction") this.#output += text;
  }

  #note(data: string): void {
    let chunk: { type?: unknown; finishReason?: unknown; messageMetadata?: { usage?: unknown } } | null;
    try {
      chunk = JSON.parse(data);
    } catch {
      return;
    }
    const usage = chunk?.messageMetadata?.usage;
    if (usage && typeof usage === "object")
      this.usage = Object.fromEntries(Object.entries(usage).filter(([, value]) => typeof value === "number"));
    if (chunk?.type === "tool-approval-request" && !this.#interactive) this.verdict = "needs-interaction";
    else if (chunk?.type === "error") [this.verdict, this.sawError] = ["failed", true];
    else if (chunk?.type === "abort") this.verdict ??= "cancelled";
    else if (chunk?.type === "finish") {
      this.#isOpen = false;
      this.verdict ??=
        chunk.finishReason === "error" || chunk.finishReason === "content-filter" ? "failed" : "completed";
    } else if (chunk?.type === "start" || chunk?.type === "start-step") {
      // A handler may merge several model calls into one stream, each with a finish of its own.
      this.#isOpen = true;
      if (this.verdict === "completed") this.verdict = undefined;
    }
  }
}
