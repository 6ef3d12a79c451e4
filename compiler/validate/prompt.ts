import { formatBytes, LIMITS } from "../../runtime/base/limits.js";
import { MARKER_START } from "../../runtime/model/marker.js";
import { type Problem, refuse } from "../diagnostics/problem.js";
import { withUnixLineEnds } from "../discover/source.js";
import type { Origin, Passage } from "../read/passage.js";
import { findHidden } from "./characters.js";

/** A prompt, or a part of one, before it is normalised. */
export interface Authored {
  text: string;
  /** Of the text as a whole. */
  origin(): Origin;
  /** Of `found`, which stands at `offset` in `form`: the text, or the text normalised. */
  originIn(form: string, offset: number, found: string): Origin;
}

// Latin letters, dashes and quotes are all visible, and already in NFC.
const BEYOND_PLAIN = /[^\t\n -~\u00a0-\u02ff\u2010-\u2027]/;
// Normalising takes quadratic time in a run of combining marks. No script needs a run this long.
// A cheap first look, which the lookbehind keeps from starting again at each letter of a Chinese sentence.
const LONG_RUN = /[\u0300-\uffff](?<![\u0300-\uffff]{2})[\u0300-\uffff]{255}/;
const MARK_PILE = /(?<!\p{M})\p{M}{256}/u;

/** The text as it is stored and sent. Throws a `Refusal` if it cannot be. */
export function normalise(authored: Authored): Passage {
  const plain = !BEYOND_PLAIN.test(authored.text);
  let text = (
    plain ? authored.text : checkCharacters(withUnixLineEnds(authored.text), authored).normalize("NFC")
  ).trim();
  if (/[^\S\n]\n/.test(text))
    text = text
      .split("\n")
      .map((line) => line.trimEnd())
      .join("\n");
  if (!text) {
    const hint = "Say what the agent should do. In Markdown, that goes below the closing ---.";
    refuseAt(authored.origin(), "prompt-empty", "is empty", hint);
  }
  requireFit(Buffer.byteLength(text), authored.origin);
  const marker = MARKER_START.exec(text);
  if (marker) {
    const origin = authored.originIn(text, marker.index, marker[0]);
    refuseAt(origin, "prompt-marker", "holds a routine marker, which only a deploy may add", "Remove the comment.");
  }
  return { text, originOf: (offset, found) => authored.originIn(text, offset, found) };
}

export function requireFit(bytes: number, origin: () => Origin): void {
  if (bytes <= LIMITS.promptBytes) return;
  const fault = `has ${bytes} bytes, past the limit of ${formatBytes(LIMITS.promptBytes)}`;
  refuseAt(origin(), "prompt-too-large", fault, "Keep reference material in a file that the agent reads with a tool.");
}

function checkCharacters(text: string, { originIn }: Authored): string {
  const hidden = findHidden(text);
  if (hidden)
    refuseAt(originIn(text, hidden.offset, hidden.character), "prompt-character", `holds ${hidden.what}`, "Remove it.");
  const pile = LONG_RUN.test(text) && MARK_PILE.exec(text);
  if (pile) {
    const fault = "has a letter that is past the limit of 255 combining marks";
    refuseAt(originIn(text, pile.index, pile[0]), "prompt-character", fault, "Remove them.");
  }
  return text;
}

function refuseAt({ subject, at }: Origin, code: Problem["code"], fault: string, hint: string): never {
  refuse(at, code, `${subject} ${fault}.`, hint);
}
