// Scans what routines hold for secrets and personal data.
import { PROBLEMS_PER_FILE, type Problem } from "../diagnostics/problem.js";
import type { Draft } from "../read/draft.js";
import type { Origin, Passage } from "../read/passage.js";
import { findNamedSecrets } from "../scan/guesses.js";
import { type Finding, mergeOverlaps, scanTexts } from "../scan/scan.js";

/** The texts of one routine, and what it may hold. */
export interface Scanned {
  passages: Passage[];
  allow: string[];
  secrets?: Draft["secrets"];
  /** The scan adds to these. */
  problems: Problem[];
}

const KEEP_OUT = "Keep it in the agent's secrets, and have a tool use it. If it was ever committed, revoke it.";

/** Takes many routines at once, because one scan of them all costs far less than a scan of each. */
export async function addFindings(routines: Scanned[]): Promise<void> {
  const findings = (await scanTexts(routines.flatMap(({ passages }) => passages.map(({ text }) => text)))).values();
  for (const { passages, allow, secrets, problems } of routines) {
    for (const { text, originOf } of passages) {
      const found = mergeOverlaps([...(findings.next().value as Finding[]), ...findNamedSecrets(text, secrets ?? [])]);
      const refused = found.filter(({ kind }) => !allow.includes(kind));
      for (const finding of refused.slice(0, PROBLEMS_PER_FILE)) {
        const secret = text.slice(finding.start, finding.end);
        const problem = findingProblem(originOf(finding.start, secret), finding, secret);
        // A value is scanned both under its name and in the prompt.
        if (!problems.some((other) => isSameFinding(other, problem))) problems.push(problem);
      }
    }
  }
}

/** A label or a value with its name before it, since a name such as "password" says what it is. */
export function withName(name: string, { text, originOf }: Passage): Passage {
  const lead = `${name}: `;
  return { text: lead + text, originOf: (offset, found) => originOf(Math.max(0, offset - lead.length), found) };
}

function isSameFinding(a: Problem, b: Problem): boolean {
  if (a.secret !== b.secret) return false;
  if (typeof a.at === "string" || typeof b.at === "string") return a.at === b.at;
  return a.at.source === b.at.source && a.at.start === b.at.start;
}

function findingProblem({ subject, at }: Origin, { rule, kind, what }: Finding, secret: string): Problem {
  const message = `${subject} holds ${what} (rule ${rule}).`;
  if (kind === "credential") return { code: "secret", message, hint: KEEP_OUT, at, secret };
  if (kind === "example-secret")
    return {
      code: "secret",
      message,
      hint: `If it is only an example, add allow: ["example-secret"]. If it is real: ${KEEP_OUT}`,
      at,
      secret,
    };
  if (kind === "link")
    return { code: "secret-link", message, hint: "Have a tool make a fresh link during the run.", at, secret };
  const hint = `Have the agent look it up during the run. If it belongs in the repository, add allow: ["${kind}"].`;
  return { code: `personal-${kind}`, message, hint, at, secret };
}
