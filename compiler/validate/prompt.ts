import { formatBytes, LIMITS } from "../../runtime/base/limits.js";
import { codePointName, UNPRINTABLE } from "../../runtime/base/text.js";
import { MARKER_START } from "../../runtime/model/marker.js";
import { refuse } from "../diagnostics/problem.js";
import { withUnixLineEnds } from "../discover/source.js";
import type { Draft } from "../read/draft.js";

// Latin letters, dashes and quotes are all visible, and already in NFC.
const BEYOND_PLAIN = /[^\t\n -~\u00a0-\u02ff\u2010-\u2027]/;
// Normalising takes quadratic time in a run of combining marks. No script needs a run this long.
// A cheap first look, which the lookbehind keeps from starting again at each letter of a Chinese sentence.
const LONG_RUN = /[\u0300-\uffff](?<![\u0300-\uffff]{2})[\u0300-\uffff]{255}/;
const MARK_PILE = /(?<!\p{M})\p{M}{256}/u;

/** The prompt as it is stored and sent. Throws a `Refusal` if it cannot be. */
export function normalisePrompt(authored: string, draft: Draft): string {
  const plain = !BEYOND_PLAIN.test(authored);
  const text = plain ? authored : checkCharacters(withUnixLineEnds(authored), draft);
  let prompt = (plain ? text : text.normalize("NFC")).trim();
  if (/[^\S\n]\n/.test(prompt))
    prompt = prompt
      .split("\n")
      .map((line) => line.trimEnd())
      .join("\n");
  if (!prompt) {
    const hint = "Say what the agent should do. In Markdown, that goes below the closing ---.";
    refuse(draft.placeOf(["prompt"]), "prompt-empty", "The prompt is empty.", hint);
  }
  const bytes = Buffer.byteLength(prompt);
  if (bytes > LIMITS.promptBytes) {
    const message = `The prompt has ${bytes} bytes, past the limit of ${formatBytes(LIMITS.promptBytes)}.`;
    refuse(
      draft.placeOf(["prompt"]),
      "prompt-too-large",
      message,
      "Keep reference material in a file that the agent reads with a tool.",
    );
  }
  const marker = MARKER_START.exec(prompt);
  if (marker) {
    const at = draft.placeInPrompt(prompt, marker.index, marker[0]);
    refuse(
      at,
      "prompt-marker",
      "The prompt holds a routine marker, which only a deploy may add.",
      "Remove the comment.",
    );
  }
  return prompt;
}

function checkCharacters(text: string, draft: Draft): string {
  const offset = [text.search(UNPRINTABLE), text.isWellFormed() ? -1 : text.search(/\p{Cs}/u)].find(
    (index) => index >= 0,
  );
  if (offset !== undefined) {
    const character = text.charAt(offset);
    const message = `The prompt holds ${codePointName(character)}, a character that a reviewer cannot see as the agent would.`;
    refuse(draft.placeInPrompt(text, offset, character), "prompt-character", message, "Remove it.");
  }
  const pile = LONG_RUN.test(text) && MARK_PILE.exec(text);
  if (pile) {
    const message = "One letter here is past the limit of 255 combining marks.";
    refuse(draft.placeInPrompt(text, pile.index, pile[0]), "prompt-character", message, "Remove them.");
  }
  return text;
}
