import { CREDENTIAL_RULES } from "./credentials.js";
import { LABELLED_RULE } from "./labelled.js";
import { LINK_RULE } from "./links.js";
import { PERSONAL_RULES } from "./personal.js";
import type { Finding } from "./rule.js";
import { findKnownSecrets } from "./secretlint.js";

export type { Finding };

const RULES = [...CREDENTIAL_RULES, LABELLED_RULE, LINK_RULE, ...PERSONAL_RULES];
/** No pattern matches across this, so texts cannot affect one another. */
const SEPARATOR = "\n\0\n";
/** secretlint has a fixed cost per call, and a quadratic one in the findings of a call. */
const BATCH_LENGTH = 64 * 1024;

/** The secrets and personal data in each text, in order of their start. */
export async function scanTexts(texts: string[]): Promise<Finding[][]> {
  const results: Finding[][] = texts.map(() => []);
  for (let first = 0; first < texts.length; ) {
    let [last, length] = [first, 0];
    while (last < texts.length && length < BATCH_LENGTH) length += (texts[last++] as string).length + SEPARATOR.length;
    let [index, offset] = [first, 0];
    for (const finding of await scan(texts.slice(first, last).join(SEPARATOR))) {
      while (finding.start >= offset + (texts[index] as string).length + SEPARATOR.length) {
        offset += (texts[index++] as string).length + SEPARATOR.length;
      }
      const end = Math.min(finding.end - offset, (texts[index] as string).length);
      if (finding.start - offset < end) results[index]?.push({ ...finding, start: finding.start - offset, end });
    }
    first = last;
  }
  return results;
}

async function scan(text: string): Promise<Finding[]> {
  const findings = await findKnownSecrets(text);
  for (const { kind, what, pattern, confirm } of RULES) {
    for (const match of text.matchAll(pattern)) {
      if (confirm && !confirm(match)) continue;
      const { lead = "", ahead = "", value = lead + match[0] } = match.groups ?? {};
      const end = match.index + match[0].length + ahead.length;
      findings.push({ kind, what, start: end - value.length, end });
    }
  }
  return mergeOverlaps(findings.sort((a, b) => a.start - b.start));
}

/** One value is one finding, of its gravest kind, so that `allow` cannot let through what else it is. */
function mergeOverlaps(sorted: Finding[]): Finding[] {
  const merged: Finding[] = [];
  const isSecret = ({ kind }: Finding): boolean => kind === "credential" || kind === "link";
  for (const finding of sorted) {
    const last = merged.at(-1);
    if (!last || finding.start >= last.end || (last.kind !== finding.kind && !isSecret(last) && !isSecret(finding))) {
      merged.push(finding);
    } else {
      const { kind, what } = isSecret(finding) && !isSecret(last) ? finding : last;
      Object.assign(last, { kind, what, end: Math.max(last.end, finding.end) });
    }
  }
  return merged;
}
