import { CREDENTIALS } from "./credentials.js";
import { EMAIL } from "./email.js";
import { GUESSES } from "./guesses.js";
import { LINKS } from "./links.js";
import { NUMBERS } from "./numbers.js";
import type { Family, Finding } from "./rule.js";
import { findKnownSecrets, SECRETLINT_CUE } from "./secretlint.js";

export type { Finding };

export const FAMILIES: Family[] = [CREDENTIALS, LINKS, GUESSES, EMAIL, NUMBERS];

/** The secrets and personal data in each text, in order of their start. A clean text costs no `await`. */
export async function scanTexts(texts: string[]): Promise<Finding[][]> {
  const results: Finding[][] = [];
  for (const text of texts) {
    const findings = SECRETLINT_CUE.test(text) ? await findKnownSecrets(text) : [];
    for (const { cue, rules } of FAMILIES) {
      if (!cue.test(text)) continue;
      for (const { id, kind, what, pattern, confirm } of rules) {
        // Not matchAll, which copies the pattern for each text.
        for (let match = matchFrom(pattern, text, 0); match; ) {
          const end = match.index + match[0].length;
          const pending = confirm(match);
          const verdict = pending instanceof Promise ? await pending : pending;
          if (verdict)
            findings.push({ rule: id, kind, what, ...(verdict === true ? { start: match.index, end } : verdict) });
          match = matchFrom(pattern, text, end);
        }
      }
    }
    results.push(findings.length > 1 ? mergeOverlaps(findings) : findings);
  }
  return results;
}

/** Sets the position each time, since another scan may use the pattern while this one waits. */
function matchFrom(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function isWaivable({ kind }: Finding): boolean {
  return kind !== "credential" && kind !== "link";
}

/** One value is one finding, unless it is of two waivable kinds: `allow` must not let through what else it is. */
export function mergeOverlaps(findings: Finding[]): Finding[] {
  const merged: Finding[] = [];
  for (const finding of findings.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    // Some groups of a checked account number have the shape of a phone number.
    if (last?.kind === "number" && finding.kind === "phone" && finding.end <= last.end) continue;
    if (!last || finding.start >= last.end || (last.kind !== finding.kind && isWaivable(last) && isWaivable(finding))) {
      merged.push(finding);
    } else {
      const { rule, kind, what } = isWaivable(last) && !isWaivable(finding) ? finding : last;
      Object.assign(last, { rule, kind, what, end: Math.max(last.end, finding.end) });
    }
  }
  return merged;
}
