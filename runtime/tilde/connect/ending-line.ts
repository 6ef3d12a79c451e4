// A stored format: the line through which a run tells `status` how it ended. It goes through `ctx.reason`, as the
// model's reasoning does, so it is sealed with the invocation's id, which a model is not shown.
import { hash } from "node:crypto";
import { type Ending, endingText, parseEndingLine } from "../../model/ending.js";

export interface EndingLine {
  ending: Ending;
  /** Tilde shows only a thread's latest run, which may be a later one. */
  runId: string;
}

const LINE = /\[openbot-routine-ending v1 (\S{1,64}) ([\da-f]{16})\] (.{1,400}?) \[end\]/g;

/** For `ctx.reason`. The ids are those of `ctx`. */
export function endingLine(ending: Ending, { runId, invocationId }: { runId: string; invocationId: string }): string {
  const text = endingText(ending);
  return `\n[openbot-routine-ending v1 ${runId} ${seal(invocationId, runId, text)}] ${text} [end]\n`;
}

/** The last line that this invocation's runner wrote, in all of the invocation's reasoning. */
export function findEndingLine(reasoning: string, invocationId: string): EndingLine | undefined {
  for (const [, runId = "", mark, text = ""] of [...reasoning.matchAll(LINE)].reverse()) {
    const ending = mark === seal(invocationId, runId, text) && parseEndingLine(text);
    if (ending) return { ending, runId };
  }
  return undefined;
}

function seal(...parts: string[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 16);
}
