import { within } from "../base/bounded.js";
import { RoutineError, systemCode } from "../base/errors.js";
import { printable } from "../base/text.js";
import type { FinishEvent, Hooks, LogEntry, Logger, StartEvent } from "./options.js";

const START_HOOK_MS = 2000;
/** With the default time-out, this still ends a run inside Tilde's 300 seconds. */
const FINISH_HOOK_MS = 5000;

const JSON_LINES: Logger = {
  info: (entry) => console.log(JSON.stringify({ time: new Date(), level: "info", ...entry })),
  error: (entry) => console.error(JSON.stringify({ time: new Date(), level: "error", ...entry })),
};

/** An error's kind. Its message could hold a prompt, tool output or an address with a password. */
export function kindOf(error: unknown): string {
  const code = systemCode(error);
  return printable(typeof code === "string" ? code : error instanceof Error ? error.name : typeof error, 60);
}

/** Why a step failed, in words that are safe to log. Only the store rejects with errors that are not ours. */
export function causeOf(error: unknown): string {
  return error instanceof RoutineError ? error.message : `The run store failed (${kindOf(error)}).`;
}

/** Calls the user's logger and hooks so that they cannot affect a run. */
export class Observer {
  readonly #hooks: Hooks;
  readonly #logger: Logger;
  readonly #agentId: string;

  constructor(agentId: string, hooks: Hooks = {}, logger: Logger = JSON_LINES) {
    this.#agentId = agentId;
    this.#hooks = hooks;
    this.#logger = logger;
  }

  log(level: keyof Logger, entry: LogEntry): void {
    // There is nowhere to report a logger that fails.
    (async () => this.#logger[level]({ ...entry, agentId: this.#agentId }))().catch(() => {});
  }

  /** `ids` is undefined for ordinary chat, which is not logged. */
  async started(event: StartEvent, ids: object | undefined): Promise<void> {
    if (ids) this.log("info", { event: event.continuation ? "continuation.started" : "routine.started", ...ids });
    if (this.#hooks.onStart)
      await this.#call("onStart", START_HOOK_MS, ids, async () => this.#hooks.onStart?.({ ...event }));
  }

  async finished(event: FinishEvent, ids: object | undefined): Promise<void> {
    const { status, reason, durationMs, usage, continuation, error } = event;
    if (ids) {
      const outcome = {
        status,
        ...(reason && { reason }),
        durationMs,
        ...(usage && { usage }),
        ...(error !== undefined && { errorKind: kindOf(error) }),
      };
      const level = status === "completed" || status === "skipped" ? "info" : "error";
      this.log(level, { event: continuation ? "continuation.finished" : "routine.finished", ...ids, ...outcome });
    }
    // A spare firing is no run of the routine.
    if (this.#hooks.onFinish && reason !== "not-due")
      await this.#call("onFinish", FINISH_HOOK_MS, ids, async () => this.#hooks.onFinish?.(event));
  }

  async #call(hook: string, boundMs: number, ids: object | undefined, call: () => Promise<unknown>): Promise<void> {
    await within(boundMs, call()).catch((error) =>
      this.log("error", { event: "hook.failed", ...ids, hook, errorKind: kindOf(error) }),
    );
  }
}
