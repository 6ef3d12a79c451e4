import { endingText, type TerminalStatus } from "../model/ending.js";
import type { Admitted } from "./admit.js";
import { DONE, EventRelay, errorEvent, STREAM_HEADERS } from "./events.js";
import { type End, type Followed, follow } from "./follow.js";
import type { Observer } from "./observer.js";
import type { EndpointOptions, StartEvent } from "./options.js";
import { currentTurn, InteractionRequiredError } from "./transport.js";

export interface Arrival {
  request: Request;
  body: Uint8Array<ArrayBuffer>;
  /** By `performance.now()`. */
  at: number;
  timeoutMs: number;
}

/** One turn of the agent, from its handler's call to the end of its response. It ends exactly once. */
export class Turn implements Followed {
  readonly isRun: boolean;
  readonly #admitted: Admitted;
  readonly #arrival: Arrival;
  readonly #observer: Observer;
  readonly #event: StartEvent;
  readonly relay: EventRelay;
  readonly #controller = new AbortController();
  readonly #scope: NonNullable<ReturnType<typeof currentTurn.getStore>>;
  readonly ended: Promise<End>;
  #onEnded!: (end: Promise<End>) => void;
  isOver = false;
  #timer: NodeJS.Timeout | undefined;
  /** Held until the end, since a request that is collected no longer passes on its signal. */
  #forwarded: Request | undefined;

  constructor(admitted: Admitted, arrival: Arrival, observer: Observer) {
    const { transport, continuation } = admitted;
    const interactive = transport.kind === "tilde-chat";
    this.#admitted = admitted;
    this.isRun = admitted.ids !== undefined;
    this.#arrival = arrival;
    this.#observer = observer;
    this.#event = { transport, ...(continuation && { continuation }) };
    this.relay = new EventRelay(interactive);
    this.#scope = { transport, onInteractionRequired: () => interactive || this.end({ status: "needs-interaction" }) };
    this.ended = new Promise((resolve) => {
      this.#onEnded = resolve;
    });
  }

  /** Calls `onStart`. False if a run's request ends before its handler can start, so that it may be delivered again. */
  async begin(): Promise<boolean> {
    const { request, at, timeoutMs } = this.#arrival;
    const isLost = (): boolean => this.isRun && (request.signal.aborted || performance.now() - at >= timeoutMs);
    if (isLost()) return false;
    if (!this.#admitted.skipped) await this.#observer.started(this.#event, this.#admitted.ids);
    if (!isLost()) return true;
    this.end({ status: request.signal.aborted ? "cancelled" : "timed-out" });
    await this.ended;
    return false;
  }

  async run(handler: EndpointOptions["handler"]): Promise<Response> {
    const { transport, prompt, skipped } = this.#admitted;
    if (skipped) {
      this.end({ status: "skipped" });
      return this.#onlyAnError();
    }
    const { request, body, at, timeoutMs } = this.#arrival;
    const { signal } = this.#controller;
    this.#timer = setTimeout(() => this.#interrupt("timed-out"), at + timeoutMs - performance.now());
    const forwarded = new Request(request.url, { method: request.method, headers: request.headers, body, signal });
    this.#forwarded = forwarded;
    request.signal.addEventListener("abort", this.cancel);
    if (request.signal.aborted) this.cancel();
    if (this.isOver) return this.#onlyAnError();
    const answer = currentTurn.run(this.#scope, async () => handler(forwarded, { transport, prompt, signal }));
    try {
      // A handler may ignore its signal, so the turn does not wait for it.
      const response = await Promise.race([answer, this.ended.then(() => undefined)]);
      if (response === undefined && !this.isOver) throw new TypeError("The handler returned no Response.");
      if (response && !this.isOver) return await follow(this.isRun ? requireOk(response) : response, this);
    } catch (error) {
      this.#fail(error);
      // Ordinary chat fails as it would without us.
      if (!this.isRun && (await this.ended).status === "failed") throw error;
    }
    answer.then((late) => late?.body?.cancel()).catch(() => {});
    return this.#onlyAnError();
  }

  perform(work: () => Promise<void>): Promise<void> {
    return currentTurn.run(this.#scope, work).catch((error) => this.#fail(error));
  }

  errorText(status: TerminalStatus): string {
    return this.isRun ? endingText({ status, reason: this.#admitted.skipped }) : `The turn ended: ${status}.`;
  }

  async #onlyAnError(): Promise<Response> {
    const { status } = await this.ended;
    return new Response(errorEvent(this.errorText(status)) + DONE, {
      headers: STREAM_HEADERS,
    });
  }

  readonly cancel = (): void => this.#interrupt("cancelled");

  /** Tilde may hang up on a `finish` chunk. Without [DONE], a time-out means that the handler had more to do. */
  #interrupt(cause: "timed-out" | "cancelled"): void {
    if (this.isOver) return;
    const { verdict, sawDone } = this.relay;
    const isUnfinished = cause === "timed-out" && verdict === "completed" && !sawDone;
    this.end({ status: isUnfinished ? cause : (verdict ?? (sawDone ? "completed" : cause)) });
    this.#abort(cause);
  }

  #abort(status: TerminalStatus): void {
    const name = status === "timed-out" ? "TimeoutError" : "AbortError";
    if (this.#forwarded) this.#controller.abort(new DOMException(`The turn ended: ${status}.`, name));
  }

  #fail(error: unknown): void {
    const needsPerson = error instanceof InteractionRequiredError && this.#event.transport.kind === "tilde-routine";
    this.end(needsPerson ? { status: "needs-interaction" } : { status: "failed", error });
  }

  end(end: End): void {
    if (this.isOver) return;
    this.isOver = true;
    clearTimeout(this.#timer);
    this.#arrival.request.signal.removeEventListener("abort", this.cancel);
    if (end.status !== "completed") this.#abort(end.status);
    const { usage } = this.relay;
    const durationMs = Math.round(performance.now() - this.#arrival.at);
    this.#onEnded(
      this.#observer
        .finished({ ...this.#event, ...end, durationMs, ...(usage && { usage }) }, this.#admitted.ids)
        .then(() => end),
    );
  }
}

/** A run that failed must say so in a stream: after a 5xx, Tilde could redeliver and take the 202 for a success. */
function requireOk(response: Response): Response {
  if (response.ok) return response;
  throw Object.assign(new Error(`The handler answered HTTP ${response.status}.`), { code: `HTTP ${response.status}` });
}
