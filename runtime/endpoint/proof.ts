import { type Ending, endingOfFinish } from "../model/ending.js";

/** The fields that we read of a UI message stream's chunk. */
export interface Chunk {
  type?: unknown;
  id?: unknown;
  toolCallId?: unknown;
  delta?: unknown;
  preliminary?: unknown;
  isAutomatic?: unknown;
  finishReason?: unknown;
  messageMetadata?: { usage?: unknown } | null;
}

const OTHER_OUTPUT = /^(?:file$|data-|source-)/;

/** Whether it asks for an approval that only a person can give. */
export function asksForPerson({ type, isAutomatic }: Chunk): boolean {
  return type === "tool-approval-request" && isAutomatic !== true;
}

/** What a stream's chunks show of the work so far. */
export class Proof {
  /** An ending that no later chunk can undo. */
  decided: Ending | undefined;
  hasOutput = false;
  #hasStarted = false;
  #finish: Ending | undefined;
  /** No message has begun since the last `finish`. */
  #isFinished = false;
  /** Steps, parts and tool calls that have begun and not ended. */
  readonly #open = new Set<string>();
  #tools: "none" | "called" | "succeeded" = "none";

  get isFinished(): boolean {
    return this.#isFinished && this.#open.size === 0;
  }

  note({ type, id, toolCallId, delta, preliminary, finishReason }: Chunk): void {
    switch (type) {
      case "error":
        this.decided = { status: "failed", reason: "error" };
        return;
      case "abort":
        this.decided ??= { status: "cancelled" };
        return;
      case "finish":
        [this.#finish, this.#isFinished] = [endingOfFinish(finishReason), true];
        this.#open.clear();
        return;
      // A handler may merge several model calls into one stream, each with a finish of its own.
      case "start":
        this.#hasStarted = true;
        this.#isFinished = false;
        return;
      case "start-step":
        this.#isFinished = false;
        this.#open.add("step");
        return;
      case "finish-step":
        this.#open.delete("step");
        return;
      case "text-start":
      case "reasoning-start":
        this.#open.add(`${type[0]}:${id}`);
        return;
      case "text-end":
      case "reasoning-end":
        this.#open.delete(`${type[0]}:${id}`);
        return;
      case "text-delta":
        this.hasOutput ||= typeof delta === "string" && delta.trim() !== "";
        return;
      case "tool-input-start":
      case "tool-input-available":
        this.#noteTool(toolCallId, "open");
        return;
      case "tool-input-error":
      case "tool-output-error":
      case "tool-output-denied":
        this.#noteTool(toolCallId, "failed");
        return;
      case "tool-output-available":
        this.#noteTool(toolCallId, preliminary === true ? "open" : "succeeded");
        return;
      default:
        this.hasOutput ||= typeof type === "string" && OTHER_OUTPUT.test(type);
    }
  }

  /** How a run ends if its stream ends here. */
  ofRun(sawDone: boolean): Ending {
    if (this.decided) return this.decided;
    if (this.#finish?.status === "failed") return this.#finish;
    const hasBegun = this.#hasStarted || this.hasOutput || this.#open.size > 0;
    if (!this.isFinished && hasBegun && (!sawDone || this.#open.size > 0))
      return { status: "failed", reason: "cut-off" };
    if (this.#tools === "called") return { status: "failed", reason: "tools-failed" };
    return this.#finish || this.hasOutput ? { status: "completed" } : { status: "failed", reason: "empty" };
  }

  /** A person sees a chat's answer, so it needs no proof. */
  ofChat(): Ending {
    const isBroken = this.#finish?.reason === "error" || this.#finish?.reason === "content-filter";
    return { status: this.decided?.status ?? (isBroken ? "failed" : "completed") };
  }

  #noteTool(id: unknown, state: "open" | "failed" | "succeeded"): void {
    if (state === "open") this.#open.add(`call:${id}`);
    else this.#open.delete(`call:${id}`);
    if (state === "succeeded") [this.#tools, this.hasOutput] = ["succeeded", true];
    else if (this.#tools === "none") this.#tools = "called";
  }
}
