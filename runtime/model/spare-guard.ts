// A stored format: the line that opens the prompt of a routine whose cover has spare firings.
// Its comment is one that no authored prompt may hold, so removing the line never takes an author's words.

/** An agent may reload this from its history on a continuation, so it must not stop work that has begun. */
const GUARD =
  "If you have not yet begun the task below, do not begin it: reply only that this agent needs an up-to-date routines " +
  "wrapper to tell whether it is due. If you have begun it, ignore this line and go on. <!-- openbot-routine-guard -->\n\n";

export function withGuard(prompt: string): string {
  return GUARD + prompt;
}

export function splitGuard(text: string): { prompt: string; guarded: boolean } {
  const guarded = text.startsWith(GUARD);
  return { prompt: guarded ? text.slice(GUARD.length) : text, guarded };
}
