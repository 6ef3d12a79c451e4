import type { Ending, Reason } from "../model/ending.js";
import { splitGuard } from "../model/spare-guard.js";
import type { Invocation } from "./arrival.js";
import {
  currentScope,
  InteractionRequiredError,
  type ReportedOutcome,
  type Scope,
  type Transport,
} from "./transport.js";

/** How a turn ended. */
export interface End extends Ending {
  /** It may hold tool output, so it goes only to `onFinish`. */
  error?: unknown;
}

export type Interruption = "timed-out" | "cancelled";

/** What the ingress has seen so far of the handler's answer. */
export interface Witness {
  readonly usage?: Record<string, number> | undefined;
  /** The end that the answer had already come to, if it had. */
  endBefore?(interruption: Interruption): End | undefined;
}

/** Usage as it may be logged: only its numbers. */
export function numbersIn(usage: unknown): Witness["usage"] {
  if (!usage || typeof usage !== "object") return undefined;
  return Object.fromEntries(Object.entries(usage).filter(([, value]) => typeof value === "number"));
}

export interface TurnSetup {
  transport: Transport;
  invocation: Pick<Invocation, "at" | "timeoutMs">;
  note?: string | undefined;
  /** What the handler's doing no work leaves standing. Only a run's continuation has it. */
  standing?: Ending | undefined;
  /** Records and reports the turn's end, and gives the run's. It does not reject. */
  onEnd(end: End, usage: Witness["usage"]): Promise<End>;
  onSuspend?(): Promise<unknown>;
}

const REPORTS: Record<ReportedOutcome, Ending> = {
  completed: { status: "completed" },
  failed: { status: "failed", reason: "reported" },
  skipped: { status: "skipped", reason: "declined" },
};
/** Failures that are facts, where the others are only a lack of proof. */
const BEYOND_REPORT: (Reason | undefined)[] = ["threw", "error", "http-error"];

/** One call of the agent's handler, for chat or a run. It ends, or is suspended, exactly once. */
export class Turn implements Scope {
  readonly transport: Transport;
  readonly isRun: boolean;
  readonly standing: Ending | undefined;
  readonly signal: AbortSignal;
  /** The run's ending, once it is stored and `onFinish` is done. It stays pending for a suspended turn. */
  readonly ended: Promise<End>;
  /** Resolves when all that follows its end or suspension is done. */
  readonly over: Promise<unknown>;
  witness: Witness = {};
  isOver = false;
  isSuspended = false;
  readonly #setup: TurnSetup;
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout | undefined;
  #resolve!: (end: Promise<End>) => void;
  #resolveOver!: (done: unknown) => void;
  #reported: ReportedOutcome | undefined;

  constructor(setup: TurnSetup) {
    const { at, timeoutMs } = setup.invocation;
    this.#setup = setup;
    this.transport = Object.freeze(setup.transport);
    this.isRun = setup.transport.kind === "tilde-routine";
    this.standing = setup.standing;
    this.signal = this.#controller.signal;
    this.ended = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    this.over = new Promise((resolve) => {
      this.#resolveOver = resolve;
    });
    if (timeoutMs !== undefined)
      this.#timer = setTimeout(() => this.interrupt("timed-out"), Math.max(at + timeoutMs - performance.now(), 0));
  }

  /** What the model gets for a routine's stored text, once its marker is off. */
  promptFor(stored: string): string {
    const { prompt } = splitGuard(stored);
    return this.#setup.note ? `${prompt}\n\n${this.#setup.note}` : prompt;
  }

  /** Runs the handler, or reads its answer, where `currentTransport` and `reportOutcome` reach this turn. */
  perform<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return currentScope.run(this, async () => work());
  }

  report(outcome: ReportedOutcome): void {
    if (this.isRun) this.#reported = outcome;
  }

  needPerson(): void {
    if (this.isRun) this.end({ status: "needs-interaction" });
  }

  /** What an end comes to, given what was reported. */
  judge(end: End): End {
    const isOpen = end.status === "completed" || (end.status === "failed" && !BEYOND_REPORT.includes(end.reason));
    return this.#reported && isOpen ? REPORTS[this.#reported] : end;
  }

  /** The handler, or its answer, threw. */
  fail(error: unknown): void {
    if (error instanceof InteractionRequiredError) this.needPerson();
    this.end({ status: "failed", ...(this.isRun && { reason: "threw" }), error });
  }

  interrupt(interruption: Interruption): void {
    if (this.isOver) return;
    this.end(this.witness.endBefore?.(interruption) ?? { status: interruption });
    this.#abort(interruption);
  }

  end(seen: End): void {
    if (!this.#close()) return;
    const end = this.judge(seen);
    if (end.status !== "completed") this.#abort(end.status);
    this.#resolve(this.#setup.onEnd(end, this.witness.usage));
    this.#resolveOver(this.ended);
  }

  /** Stops the turn with no ending, since a continuation will take the run on. */
  async suspend(): Promise<void> {
    if (!this.#close()) return;
    this.isSuspended = true;
    this.#abort("suspended");
    this.#resolveOver(this.#setup.onSuspend?.());
    await this.over;
  }

  #close(): boolean {
    if (this.isOver) return false;
    this.isOver = true;
    clearTimeout(this.#timer);
    return true;
  }

  #abort(why: string): void {
    const name = why === "timed-out" ? "TimeoutError" : "AbortError";
    this.#controller.abort(new DOMException(`The turn ended: ${why}.`, name));
  }
}
