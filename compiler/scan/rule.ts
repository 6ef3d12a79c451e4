/** What `allow` can name. */
export type WaivableKind = "example-secret" | "email" | "phone" | "number";

export interface Finding {
  /** The id of the rule that found it. */
  rule: string;
  kind: "credential" | "link" | WaivableKind;
  /** In words, without the value. */
  what: string;
  start: number;
  end: number;
}

/** Every quantifier that can fail and be retried is bounded, so that a scan is linear in its text. */
export interface Rule extends Pick<Finding, "kind" | "what"> {
  /** Public, in messages and docs/scan.md. Its examples are in examples.ts. */
  id: string;
  /** Global. It matches the candidates. */
  pattern: RegExp;
  /** Whether a candidate is a finding, or the part of the text that is. A promise means that a library decides. */
  confirm(match: RegExpExecArray): Verdict | Promise<Verdict>;
}

export type Span = Pick<Finding, "start" | "end">;
export type Verdict = boolean | Span;

/** Rules that can find nothing in a text without the cue, so one quick search stands for them all. */
export interface Family {
  cue: RegExp;
  rules: Rule[];
}

/** The text just before a match. */
export function before(match: RegExpExecArray, length: number): string {
  return match.input.slice(Math.max(0, match.index - length), match.index);
}

/** The text just after a match. */
export function after(match: RegExpExecArray, length: number): string {
  const end = match.index + match[0].length;
  return match.input.slice(end, end + length);
}

/** The span of `value`, with which the match ends. */
export function ending(match: RegExpExecArray, value: string): Span {
  const end = match.index + match[0].length;
  return { start: end - value.length, end };
}

/** Loads a library at its first candidate, since loading takes longer than a small build's whole scan. */
export function onDemand<Library>(load: () => Promise<Library>): () => Promise<Library> {
  let library: Promise<Library> | undefined;
  return () => {
    library ??= load();
    return library;
  };
}
