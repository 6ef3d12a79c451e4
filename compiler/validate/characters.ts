import { codePointName, UNPRINTABLE } from "../../runtime/base/text.js";

/** A model reads tag characters as ASCII, and no screen shows them. Their only standard use is in these three flags. */
const FLAG_OR_TAG =
  /\u{1F3F4}\u{E0067}\u{E0062}(?:\u{E0065}\u{E006E}\u{E0067}|\u{E0073}\u{E0063}\u{E0074}|\u{E0077}\u{E006C}\u{E0073})\u{E007F}|(?<tag>[\u{E0000}-\u{E007F}])/gu;

export interface Hidden {
  offset: number;
  character: string;
  /** Completes "The prompt holds". */
  what: string;
}

/** A character that a reviewer cannot see as the agent would. */
export function findHidden(text: string): Hidden | undefined {
  const offset = [text.search(UNPRINTABLE), text.isWellFormed() ? -1 : text.search(/\p{Cs}/u)].find((at) => at >= 0);
  if (offset !== undefined) {
    const character = text.charAt(offset);
    return {
      offset,
      character,
      what: `${codePointName(character)}, a character that a reviewer cannot see as the agent would`,
    };
  }
  for (const { 0: character, index, groups } of text.matchAll(FLAG_OR_TAG)) {
    if (!groups?.tag) continue;
    const what = `${codePointName(character)}, an invisible tag character, which a model reads and a reviewer cannot see`;
    return { offset: index, character, what };
  }
  return undefined;
}
