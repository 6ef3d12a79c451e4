import type { Admission, Invocation, Refusal } from "./arrival.js";
import { Claims, digestOf } from "./claims.js";
import type { Observer } from "./observer.js";
import type { StartEvent } from "./options.js";
import { RECORD_TTL_MS } from "./records.js";
import type { RunStore } from "./stores/run-store.js";
import { CHAT } from "./transport.js";
import { type End, Turn, type Witness } from "./turn.js";

const MAX_COUNTED_FAILURES = 50;

export interface Services {
  agentId: string;
  store: RunStore;
  observer: Observer;
  hasNote: boolean;
  outlast(work: Promise<unknown>): void;
}

/** One arrival on its way in: its claims, and the answers that need no rule. */
export class Intake {
  readonly services: Services;
  readonly invocation: Invocation;
  readonly claims: Claims;
  #attempt = 1;
  #turnKey: string[] | undefined;

  constructor(services: Services, invocation: Invocation) {
    this.services = services;
    this.invocation = invocation;
    this.claims = new Claims(services.store, services.outlast);
  }

  digest(...parts: string[]): string {
    return digestOf(this.services.agentId, ...parts);
  }

  /** From now on, giving up counts as a failed attempt at this turn. */
  countFailuresOf(turnKey: string[]): void {
    this.#turnKey = turnKey;
  }

  async readAttempt(): Promise<number> {
    while (this.#attempt <= MAX_COUNTED_FAILURES && (await this.claims.read(this.#failureKey()))) this.#attempt++;
    return this.#attempt;
  }

  async chat(continuation?: true): Promise<Admission> {
    const event = { transport: CHAT, ...(continuation && { continuation }) };
    await this.services.observer.started(event, undefined);
    const onEnd = (end: End, usage: Witness["usage"]): Promise<End> => this.report(event, end, usage);
    return { kind: "turn", turn: new Turn({ transport: CHAT, invocation: this.invocation, onEnd }) };
  }

  async refuse({ reason, cause }: Omit<Refusal, "kind">): Promise<Admission> {
    this.services.observer.log("error", { event: "routine.refused", ...this.invocation.ids, reason, cause });
    await this.claims.free();
    return { kind: "ended", ending: { status: "failed", reason } };
  }

  /** Frees every claim, so that the turn can be delivered again. */
  async giveUp(cause: string): Promise<Admission> {
    const { claims } = this;
    // The count lands first, or a quick retry would miss it.
    const counted = this.#turnKey ? claims.settle(this.#failureKey(), RECORD_TTL_MS, {}).catch(() => {}) : undefined;
    const claimsFreed = await claims.free(counted);
    this.services.observer.log("error", { event: "routine.unavailable", ...this.invocation.ids, cause, claimsFreed });
    return { kind: "unavailable" };
  }

  /** What traces a run in the log. Ordinary chat is not logged. */
  idsOf({ transport }: StartEvent): object | undefined {
    if (transport.kind === "tilde-chat") return undefined;
    const { interactive: _, ...ids } = transport;
    return { ...this.invocation.ids, ...ids };
  }

  /** Logs an end and calls `onFinish`. Gives it with its tick. */
  async report(event: StartEvent, end: End, usage?: Witness["usage"]): Promise<End> {
    const { status, reason, error } = end;
    const durationMs = Math.round(performance.now() - this.invocation.at);
    const details = { ...(reason && { reason }), ...(usage && { usage }), ...(error !== undefined && { error }) };
    await this.services.observer.finished({ ...event, status, durationMs, ...details }, this.idsOf(event));
    return { ...end, scheduledAt: event.transport.kind === "tilde-routine" ? event.transport.scheduledAt : undefined };
  }

  #failureKey(): string {
    return `failure-${this.digest(...(this.#turnKey ?? []), `${this.#attempt}`)}`;
  }
}
