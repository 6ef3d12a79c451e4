import { RoutineError } from "../../runtime/base/errors.js";
import { parseCron } from "../../runtime/cadence/parse.js";
import { cronWarnings } from "../../runtime/cadence/warnings.js";
import { canonicalZone } from "../../runtime/cadence/zone-name.js";
import type { Routine } from "../../runtime/model/manifest.js";
import { type Problem, problemsOf } from "../diagnostics/problem.js";
import type { Source } from "../discover/source.js";
import type { Draft } from "../read/draft.js";
import { type Environment, unknownEnvironment } from "../read/environment.js";
import type { Origin, Passage } from "../read/passage.js";
import { checkFields } from "./check-fields.js";
import { compose } from "./compose.js";
import { PLACEHOLDER_PROMPT } from "./fields.js";
import { addFindings, type Scanned, withName } from "./findings.js";
import type { Includes } from "./includes.js";
import { normalise } from "./prompt.js";
import { referenceWarnings } from "./references.js";
import { templateWarnings } from "./templates.js";

/** What a routine can draw on beyond its own file. */
export interface Surroundings {
  includes: Includes;
  environment: Environment | undefined;
}

export interface Validated extends Scanned {
  draft: Draft;
  /** Complete only if no problem is an error. */
  content: Omit<Routine, "slug" | "source" | "digest">;
  included: Pick<Source, "path" | "digest" | "version">[];
  /** The names of the environment's values that it uses. */
  values: string[];
}

export async function validateDrafts(drafts: Draft[], surroundings: Surroundings): Promise<Validated[]> {
  const checked = drafts.map((draft) => checkDraft(draft, surroundings));
  await addFindings(checked);
  return checked;
}

/** Every check but the scan. */
export function checkDraft(draft: Draft, surroundings: Surroundings): Validated {
  const problems = [...draft.problems];
  const fields = checkFields(draft, problems);
  const { cron, timezone = "UTC", prompt, enabled = true, labels = {}, overlap, environments } = fields;
  const description = fields.description?.normalize("NFC").trim();
  const isOn = environments === undefined || isOnIn([environments].flat(), surroundings, draft, problems);
  const checked: Validated = {
    draft,
    content: { cron: "", timezone, prompt: "", enabled: enabled && isOn, labels, description },
    included: [],
    values: [],
    passages: [],
    allow: [fields.allow ?? []].flat(),
    secrets: draft.secrets,
    problems,
  };
  if (overlap === "allow") checked.content.overlap = overlap;
  if (cron !== undefined) {
    attempt(checked, "cron", () => {
      const parsed = parseCron(cron);
      checked.content.cron = parsed.canonical;
      for (const warning of cronWarnings(parsed))
        problems.push({ ...warning, severity: "warning", at: draft.placeOf(["cron"]) });
    });
  }
  attempt(checked, "timezone", () => {
    checked.content.timezone = canonicalZone(timezone);
  });
  if (prompt !== undefined)
    attempt(checked, "prompt", () => checkPrompt(checked, prompt, [fields.include ?? []].flat(), surroundings));
  for (const [name, text] of Object.entries(labels))
    addText(checked, withName(name, { text, originOf: () => originOf(draft, "A label", "labels", name) }));
  if (description)
    addText(checked, { text: description, originOf: () => originOf(draft, "The description", "description") });
  return checked;
}

function checkPrompt(checked: Validated, text: string, names: string[], { includes, environment }: Surroundings): void {
  const { draft, content, passages, problems } = checked;
  const files = includes.of(draft, names, problems);
  checked.included = files.map(({ source: { path, digest, version } }) => ({ path, digest, version }));
  const origin = (): Origin => originOf(draft, "The prompt", "prompt");
  const own = normalise({
    text,
    origin,
    originIn: (form, offset, found) => ({ subject: "The prompt", at: draft.placeInPrompt(form, offset, found) }),
  });
  const parts = [own, ...files.map(({ passage }) => passage)];
  for (const part of parts) {
    problems.push(...templateWarnings(part, environment !== undefined));
    if (environment) problems.push(...referenceWarnings(part, environment));
  }
  if (content.enabled && own.text.startsWith(PLACEHOLDER_PROMPT)) {
    const message = "This routine is switched on, but its prompt is still the placeholder.";
    const hint = "Replace that line with what the agent should do, or write enabled: false.";
    problems.push({ severity: "warning", code: "prompt-placeholder", message, hint, at: origin().at });
  }
  const { prompt, values } = compose(parts, environment, origin);
  content.prompt = prompt.text;
  checked.values = values;
  passages.push(prompt, ...values.map((name) => withName(name, environment?.values.get(name) as Passage)));
}

function addText({ passages, problems }: Validated, passage: Passage): void {
  passages.push(passage);
  problems.push(...templateWarnings(passage, false));
}

function isOnIn(names: string[], { environment }: Surroundings, draft: Draft, problems: Problem[]): boolean {
  const known = environment?.names ?? [];
  const index = names.findIndex((name) => !known.includes(name));
  if (index >= 0) {
    const [message, hint] = unknownEnvironment(names[index] as string, known);
    problems.push({ code: "environment-unknown", message, hint, at: draft.placeOf(["environments", String(index)]) });
  }
  return environment !== undefined && names.includes(environment.name);
}

function originOf(draft: Draft, subject: string, ...path: string[]): Origin {
  return { subject, at: draft.placeOf(path) };
}

/** A `RoutineError` knows no file, so it is placed at the field. */
function attempt({ draft, problems }: Validated, field: string, check: () => void): void {
  try {
    check();
  } catch (error) {
    if (error instanceof RoutineError)
      problems.push({ code: error.code, message: error.message, hint: error.hint, at: draft.placeOf([field]) });
    else problems.push(...problemsOf(error));
  }
}

/** A value that no routine uses is in the repository all the same, and no routine's `allow` speaks for it. */
export async function scanUnusedValues({ values }: Environment, used: Set<string>): Promise<Problem[]> {
  const passages = [...values].flatMap(([name, value]) => (used.has(name) ? [] : withName(name, value)));
  const problems: Problem[] = [];
  await addFindings([{ passages, allow: [], problems }]);
  const hint = "No routine uses this value, so remove it. If it is a secret and was ever committed, revoke it.";
  return problems.map((problem) => ({ ...problem, hint }));
}
