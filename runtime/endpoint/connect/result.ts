// What a Connect handler's result says of the work. It is judged as the stream that it stands for would be.
import type { Ending } from "../../model/ending.js";
import { numbersIn, type Witness } from "../../run/turn.js";
import { asksForPerson, type Chunk, Proof } from "../proof.js";

/** The fields that are read of a handler's result. Each may be a promise, as in what `streamText` gives. */
export interface Result {
  finishReason?: unknown;
  steps?: unknown;
  totalUsage?: unknown;
  usage?: unknown;
  text?: unknown;
}

/** The chunk that each part of a step's content is in a stream. */
const CHUNK_TYPES = new Map<unknown, string>([
  ["tool-call", "tool-input-available"],
  ["tool-result", "tool-output-available"],
]);

/** Reading a streaming result drives its stream to the end. */
export async function readResult(result: Result | undefined): Promise<{ ending: Ending; usage: Witness["usage"] }> {
  const [finishReason, steps, usage] = await Promise.all([
    result?.finishReason,
    result?.steps,
    result?.totalUsage ?? result?.usage,
  ]);
  const parts: Chunk[] = Array.isArray(steps) ? steps.flatMap((step) => step?.content ?? []).filter(Boolean) : [];
  const proof = new Proof();
  for (const part of parts) proof.note({ ...part, type: CHUNK_TYPES.get(part.type) });
  proof.note({ type: "finish", finishReason });
  const ending: Ending = parts.some(asksForPerson) ? { status: "needs-interaction" } : proof.ofRun(true);
  return { ending, usage: numbersIn(usage) };
}
