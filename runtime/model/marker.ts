// The marker is a stored format: it is the last line of every instruction that a deploy gave Tilde.

const LAST_LINE_MARKER = /^<!-- openbot-routine:([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}) -->$/;

/** Anything that could be taken for a marker. A prompt may not hold one. */
export const MARKER_START = /<!--\s{0,16}openbot-routine\b/i;

export function withMarker(prompt: string, routineId: string): string {
  return `${prompt}\n\n<!-- openbot-routine:${routineId} -->`;
}

/** Undoes `withMarker`. Anyone can type a marker, so the id is a claim and not a proof. */
export function splitMarker(instruction: string): { prompt: string; routineId: string } | undefined {
  const text = instruction.trimEnd();
  const lastLine = text.lastIndexOf("\n") + 1;
  const routineId = LAST_LINE_MARKER.exec(text.slice(lastLine))?.[1];
  return routineId === undefined ? undefined : { prompt: text.slice(0, lastLine).trimEnd(), routineId };
}
