// The AI SDK's UI message stream: server-sent events, each a JSON chunk, and then [DONE].

import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { Ending } from "../../model/ending.js";
import type { Interruption, Turn, Witness } from "../../run/turn.js";
import { numbersIn } from "../../run/turn.js";
import { asksForPerson, type Chunk, Proof } from "../proof.js";

export const STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache",
  "x-vercel-ai-ui-message-stream": "v1",
  "x-accel-buffering": "no",
};

export const DONE = "data: [DONE]\n\n";

/** Most chunks are deltas, which say nothing new once there is output. */
const DELTA = /^\{"type":"(?:text|reasoning|tool-input)-delta",/;

export function isEventStream({ headers }: Response): boolean {
  return (
    /^text\/event-stream/i.test(headers.get("content-type") ?? "") &&
    /^(?:identity|none)?$/.test(headers.get("content-encoding") ?? "")
  );
}

export function eventOf(chunk: object): string {
  return `data: ${JSON.stringify(chunk)}\n\n`;
}

export function chunkOf(data: string): Chunk {
  try {
    return JSON.parse(data) ?? {};
  } catch {
    return {};
  }
}

/** Passes on each whole event as it arrives, and notes how the turn is going. */
export class EventRelay implements Witness {
  usage: Record<string, number> | undefined;
  /** Held back, so that an error can still go before it and the turn ends only after its hook. */
  sawDone = false;
  /** Whether Tilde has been sent an `error` chunk. */
  sawError = false;
  /** The stream asked for an approval that no one is there to give. Nothing more passes. */
  needsPerson = false;
  /** A `finish` that does not complete the run. Tilde might stop reading at it, and take the run for a success. */
  #held: { text: string; chunk: Chunk } | undefined;
  #output = "";
  readonly #turn: Pick<Turn, "isRun" | "judge">;
  readonly #proof = new Proof();
  readonly #decoder = new TextDecoder();
  readonly #parser = createParser({
    onEvent: (event) => this.#onEvent(event),
    onComment: (comment) => this.#pass(`: ${comment}\n\n`),
  });

  constructor(turn: Pick<Turn, "isRun" | "judge">) {
    this.#turn = turn;
  }

  /** How the turn ends if the stream ends here. */
  get ending(): Ending {
    if (this.needsPerson) return { status: "needs-interaction" };
    return this.#turn.isRun ? this.#proof.ofRun(this.sawDone) : this.#proof.ofChat();
  }

  /** Tilde may hang up on a `finish` chunk. Without [DONE], a time-out means that the handler had more to do. */
  endBefore(interruption: Interruption): Ending | undefined {
    const sawFinish = interruption === "cancelled" && this.#proof.isFinished && !this.#held;
    return this.#proof.decided || this.sawDone || sawFinish ? this.ending : undefined;
  }

  /** The events that these bytes complete. With none, what the end of the stream completes. */
  feed(bytes?: Uint8Array): string {
    this.#output = "";
    this.#parser.feed(bytes ? this.#decoder.decode(bytes, { stream: true }) : `${this.#decoder.decode()}\n\n`);
    return this.#output;
  }

  /** What was held back. A run that did not complete keeps only its metadata. */
  rest(isCompleted: boolean): string {
    const messageMetadata = this.#held?.chunk.messageMetadata;
    if (isCompleted) return this.#held?.text ?? "";
    return messageMetadata ? eventOf({ type: "message-metadata", messageMetadata }) : "";
  }

  #onEvent({ id, event, data }: EventSourceMessage): void {
    if (data === "[DONE]") this.sawDone = true;
    if (data === "[DONE]" || this.needsPerson) return;
    const chunk = this.#proof.hasOutput && DELTA.test(data) ? {} : chunkOf(data);
    this.#note(chunk);
    const fields = `${id === undefined ? "" : `id: ${id}\n`}${event ? `event: ${event}\n` : ""}`;
    const text = `${fields}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
    if (chunk.type !== "finish") this.#pass(text);
    else if (this.#turn.isRun && !this.sawError && this.#turn.judge(this.ending).status !== "completed") {
      this.#pass(this.rest(false));
      this.#held = { text, chunk };
    } else {
      this.#pass(this.rest(false) + text);
      this.#held = undefined;
    }
  }

  #note(chunk: Chunk): void {
    this.#proof.note(chunk);
    this.usage = numbersIn(chunk.messageMetadata?.usage) ?? this.usage;
    this.sawError ||= chunk.type === "error";
    this.needsPerson = this.#turn.isRun && asksForPerson(chunk);
  }

  #pass(text: string): void {
    if (!this.needsPerson) this.#output += text;
  }
}
