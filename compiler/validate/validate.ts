import { RoutineError } from "../../runtime/base/errors.js";
import { parseCron } from "../../runtime/cadence/parse.js";
import type { Routine } from "../../runtime/model/manifest.js";
import { type Place, type Problem, problemsOf } from "../diagnostics/problem.js";
import type { Draft } from "../read/draft.js";
import { findNamedSecrets } from "../scan/guesses.js";
import { type Finding, mergeOverlaps, scanTexts } from "../scan/scan.js";
import { checkFields } from "./check-fields.js";
import { normalisePrompt } from "./prompt.js";

interface Validated {
  draft: Draft;
  /** Complete only if there are no problems. */
  content: Pick<Routine, "cron" | "prompt" | "enabled" | "labels">;
  problems: Problem[];
}

const FINDINGS_PER_TEXT = 20;
const KEEP_OUT = "Keep it in the agent's secrets, and have a tool use it. If it was ever committed, revoke it.";

/** Validates many drafts at once, because one scan of them all costs far less than a scan of each. */
export async function validateDrafts(drafts: Draft[]): Promise<Validated[]> {
  const checked = drafts.map(checkDraft);
  const texts = checked.flatMap(({ content }) => [
    content.prompt,
    ...Object.entries(content.labels).map((pair) => pair.join(": ")),
  ]);
  const findings = await scanTexts(texts);
  let index = 0;
  for (const { draft, content, allow, problems } of checked) {
    for (const label of [undefined, ...Object.keys(content.labels)]) {
      const text = texts[index] as string;
      const found = mergeOverlaps([...(findings[index++] ?? []), ...findNamedSecrets(text, draft.secrets ?? [])]);
      for (const finding of found.filter(({ kind }) => !allow.includes(kind)).slice(0, FINDINGS_PER_TEXT)) {
        const secret = text.slice(finding.start, finding.end);
        if (label === undefined)
          problems.push(
            findingProblem("The prompt", finding, secret, draft.placeInPrompt(text, finding.start, secret)),
          );
        else problems.push(findingProblem("A label", finding, secret, draft.placeOf(["labels", label])));
      }
    }
  }
  return checked;
}

/** Every check but the scan. */
export function checkDraft(draft: Draft): Validated & { allow: string[] } {
  const problems = [...draft.problems];
  const { cron, prompt, enabled = true, labels = {}, allow = [] } = checkFields(draft, problems);
  const content = { cron: "", prompt: "", enabled, labels };
  try {
    if (cron !== undefined) content.cron = parseCron(cron).canonical;
  } catch (error) {
    if (!(error instanceof RoutineError)) throw error;
    problems.push({ code: error.code, message: error.message, hint: error.hint, at: draft.placeOf(["cron"]) });
  }
  try {
    if (prompt !== undefined) content.prompt = normalisePrompt(prompt, draft);
  } catch (error) {
    problems.push(...problemsOf(error));
  }
  return { draft, content, allow: [allow].flat(), problems };
}

function findingProblem(subject: string, { rule, kind, what }: Finding, secret: string, at: Place): Problem {
  const message = `${subject} holds ${what} (rule ${rule}).`;
  if (kind === "example-secret") {
    const hint = `If it is only an example, add allow: ["example-secret"]. If it is real: ${KEEP_OUT}`;
    return { code: "secret", message, hint, at, secret };
  }
  if (kind === "credential") return { code: "secret", message, hint: KEEP_OUT, at, secret };
  if (kind === "link")
    return { code: "secret-link", message, hint: "Have a tool make a fresh link during the run.", at, secret };
  const hint = `Have the agent look it up during the run. If it belongs in the repository, add allow: ["${kind}"].`;
  return { code: `personal-${kind}`, message, hint, at, secret };
}
