// Scans what routines hold for secrets and personal data.
import { PROBLEMS_PER_FILE, type Problem } from "../diagnostics/problem.js";
import type { Draft } from "../read/draft.js";
import type { Origin, Passage } from "../read/passage.js";
import { findNamedSecrets } from "../scan/constants.js";
import { VALUES_PER_SOURCE } from "../scan/mask.js";
import { type Finding, mergeOverlaps, scanTexts } from "../scan/scan.js";

/** The texts of one routine, and what it may hold. */
export interface Scanned {
  passages: Passage[];
  allow: string[];
  secrets?: Draft["secrets"];
  /** The scan adds to these. */
  problems: Problem[];
}

/** A finding with its value, and the way to its place in a file. */
interface Found extends Finding {
  value: string;
  origin(): Origin;
}

const KEEP_OUT = "keep it in the agent's secrets, have a tool use it, and revoke it if it was ever committed.";
const HINTS = {
  credential: `If it is real, ${KEEP_OUT} For an example, write a placeholder such as <token>.`,
  "example-secret": `If it is only an example, add allow: ["example-secret"]. If it is real, ${KEEP_OUT}`,
  link: "Have a tool make a fresh link during the run. For an example, write a placeholder such as <token> in it.",
};

export async function addFindings(routines: Scanned[]): Promise<void> {
  const findings = (await scanTexts(routines.flatMap(({ passages }) => passages.map(({ text }) => text)))).values();
  for (const routine of routines) {
    const found: Found[] = [];
    for (const { text, originOf } of routine.passages) {
      const scanned = findings.next().value as Finding[];
      const all = routine.secrets?.size
        ? mergeOverlaps([...scanned, ...findNamedSecrets(text, routine.secrets)])
        : scanned;
      for (const finding of all) {
        const value = text.slice(finding.start, finding.end);
        found.push({ ...finding, value, origin: () => originOf(finding.start, value) });
      }
    }
    if (found.length === 0) continue;
    addProblems(routine, found);
    hide(routine.problems, found);
  }
}

function addProblems({ allow, problems }: Scanned, found: Found[]): void {
  const reported = new Set<string>();
  for (const finding of found.filter(({ kind }) => !allow.includes(kind)).slice(0, PROBLEMS_PER_FILE)) {
    const origin = finding.origin();
    const { at } = origin;
    // An environment's value is scanned both under its name and in the prompt.
    const key = JSON.stringify([finding.value, typeof at === "string" ? at : [at.source.file, at.start]]);
    if (!reported.has(key)) problems.push(findingProblem(origin, finding));
    reported.add(key);
  }
}

/** Any of a routine's problems may show a line or quote a field that holds one of its findings. */
function hide(problems: Problem[], found: Found[]): void {
  if (problems.length === 0) return;
  const isWhole = ({ value, origin }: Found): boolean => {
    const { at } = origin();
    return typeof at === "string" || at.source.text.includes(value);
  };
  const values = new Set(found.map(({ value }) => value));
  const hidden = { values, areWhole: found.length <= VALUES_PER_SOURCE && found.every(isWhole) };
  for (const problem of problems) {
    // Routines that include one file share its problems.
    problem.hidden ??= [];
    problem.hidden.push(hidden);
  }
}

/** A label or a value with its name before it, since a name such as "password" says what it is. */
export function withName(name: string, { text, originOf }: Passage): Passage {
  const lead = `${name}: `;
  return { text: lead + text, originOf: (offset, found) => originOf(Math.max(0, offset - lead.length), found) };
}

function findingProblem({ subject, at }: Origin, { rule, kind, what }: Finding): Problem {
  const message = `${subject} holds ${what} (rule ${rule}).`;
  if (kind === "credential" || kind === "example-secret") return { code: "secret", message, hint: HINTS[kind], at };
  if (kind === "link") return { code: "secret-link", message, hint: HINTS.link, at };
  const hint = `Have the agent look it up during the run. If it belongs in the repository, add allow: ["${kind}"].`;
  return { code: `personal-${kind}`, message, hint, at };
}
