/** By a rule's id. The tests run them, and they are not shipped. */
export type Examples = Record<
  string,
  {
    /** Each text has one finding, of this rule. */
    finds: string[];
    /** Near misses, in which no rule finds anything. */
    passes: string[];
  }
>;

/** Examples are put together from this, so that no scanner takes this repository for a leak. */
export const RANDOM = "q7Lm2Xv9Rt4Kp8Zw3Nb6Hd1Fs5Gj0YcA";

export function random(length: number, alphabet = RANDOM): string {
  return alphabet.repeat(length).slice(0, length);
}

export function hex(length: number): string {
  return random(length, "3f78a6850e3c7550fdab");
}
