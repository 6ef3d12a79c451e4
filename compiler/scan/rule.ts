export interface Finding {
  kind: "credential" | "link" | "email" | "phone" | "number";
  /** In words, without the value. */
  what: string;
  start: number;
  end: number;
}

/** Every quantifier that can fail and be retried is bounded, so that a scan is linear in its text. */
export interface Rule extends Pick<Finding, "kind" | "what"> {
  /**
   * Global. Groups named `lead`, in a lookbehind, and `ahead`, in a lookahead, extend the match. One named `value`, at
   * its end, is all that is found.
   */
  pattern: RegExp;
  /** Whether a match is a finding. */
  confirm?(match: RegExpExecArray): boolean;
}

/** The text just before a match. */
export function before(match: RegExpExecArray, length: number): string {
  return match.input.slice(Math.max(0, match.index - length), match.index);
}
