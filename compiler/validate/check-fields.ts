import * as v from "valibot";
import { LIMITS } from "../../runtime/base/limits.js";
import { didYouMean, nearest } from "../../runtime/base/text.js";
import { PROBLEMS_PER_FILE, type Problem } from "../diagnostics/problem.js";
import { VALUE_REFERENCE, VALUES_IN_PROMPTS } from "../environments.js";
import { type Draft, UNREAD } from "../read/draft.js";
import { findHidden } from "./characters.js";
import { FIELD_SCHEMAS, type FieldName, type Fields, isField } from "./fields.js";

type Wording = [message: string, hint: string];

const EVE_FIELDS = new Map<string, Wording>([
  [
    "run",
    [
      "A routine has no run handler: Tilde invokes the agent with a prompt.",
      "Say in the prompt what to do, and give the agent a tool for it.",
    ],
  ],
  [
    "to",
    [
      "A routine has no recipient: its output is sent nowhere by itself.",
      "Say in the prompt whom to tell, and give the agent a tool that sends it.",
    ],
  ],
  [
    "channel",
    [
      "A routine has no channel: each run is a new Tilde session.",
      "Say in the prompt where to post, and give the agent a tool that posts.",
    ],
  ],
  ["content", ["What Eve calls content is a routine's prompt.", "Rename it to prompt. In Markdown, make it the body."]],
  [
    "markdown",
    ["What older Eve calls markdown is a routine's prompt.", "Rename it to prompt. In Markdown, make it the body."],
  ],
]);

/** What other schedulers call our fields. */
const OTHER_NAMES: [name: RegExp, guess: string][] = [
  [/^schedule/i, 'Did you mean "cron"? '],
  [/^(?:tz|zone)$/i, 'Did you mean "timezone"? '],
  [/^(?:disable|pause)/i, "To switch it off, write enabled: false. "],
  [/^imports?$/i, "To add a shared file to the prompt, name it in include. "],
];

const WRONG_TYPE: Record<FieldName, Wording> = {
  cron: ["The cron must be a string.", 'Write it in quotes, as in "0 9 * * 1-5".'],
  prompt: ["The prompt must be a string.", 'For an array of lines, add .join("\\n").'],
  enabled: ["enabled must be true or false.", "Write true or false, without quotes."],
  labels: ["labels must be pairs of a name and text.", 'Write, for instance, labels: { team: "ops" }.'],
  timezone: ["timezone must be the name of a zone.", 'Write "UTC", or a name such as "Europe/Paris".'],
  description: [
    `description must be one line of text, within the limit of ${LIMITS.descriptionLength} characters.`,
    "Put it in quotes, on one line. Details belong in the prompt.",
  ],
  include: [
    `include must be a list of paths, each within the limit of ${LIMITS.pathLength} characters.`,
    'Write, for instance, include: ["../shared/tone.md"].',
  ],
  environments: [
    "In a routine, environments lists those in which it is on.",
    'Write, for instance, environments: ["production"]. Their values are a setting, in package.json.',
  ],
  overlap: [
    "overlap must be skip or allow.",
    "skip, the default, drops a run while an earlier one is still going. allow starts it. Nothing queues.",
  ],
  allow: [
    "allow takes only email, phone, number and example-secret. Real credentials can never be allowed.",
    'Write, for instance, allow: ["email"].',
  ],
};

/** In these, a reference to a value is filled in, or stays as text with a warning. */
const TEXTS: FieldName[] = ["prompt", "description", "labels"];

/** The fields that are known and have the right type. The rest become problems. */
export function checkFields(draft: Draft, problems: Problem[]): Fields {
  const fields: Record<string, unknown> = {};
  for (const [key, value] of draft.fields) {
    if (value === UNREAD && isField(key)) continue;
    const problem = isField(key) ? valueProblem(draft, key, value) : unknownField(draft, key);
    if (!problem) fields[key] = value;
    else if (problems.push(problem) >= PROBLEMS_PER_FILE) break;
  }
  const has = (...keys: string[]): boolean => keys.some((key) => draft.fields.has(key));
  if (!has("cron"))
    problems.push(missing(draft, "cron", 'Add one, such as cron: "0 9 * * 1-5" for 09:00 UTC on weekdays.'));
  if (!has("prompt", "run", "content", "markdown"))
    problems.push(missing(draft, "prompt", "Add one that says what the agent should do."));
  return fields;
}

function missing(draft: Draft, key: string, hint: string): Problem {
  return { code: "field-missing", message: `This routine has no ${key}.`, hint, at: draft.placeOf([]) };
}

function unknownField(draft: Draft, key: string): Problem {
  const at = draft.placeOf([key], "key");
  const eve = EVE_FIELDS.get(key);
  if (eve) return { code: "field-from-eve", message: eve[0], hint: eve[1], at };
  const names = Object.keys(FIELD_SCHEMAS);
  const list = `The fields are ${names.join(", ")}.`;
  // It may be a line of the prompt, which a message must not quote.
  if (!/^[a-z_$][\w-]{0,39}$/.test(key) && !nearest(key, names)) {
    const hint = `If the prompt starts here, add a line of just --- above it. ${list}`;
    return { code: "field-unknown", message: "This is not a field of a routine.", hint, at };
  }
  const guess = OTHER_NAMES.find(([pattern]) => pattern.test(key))?.[1] ?? didYouMean(key, names);
  return { code: "field-unknown", message: `"${key}" is not a field of a routine.`, hint: guess + list, at };
}

function valueProblem(draft: Draft, key: FieldName, value: unknown): Problem | undefined {
  if (key === "labels" && typeof value === "object" && value && !Array.isArray(value))
    return labelsProblem(draft, value);
  const wrong = (message: string, hint: string): Problem => ({
    code: "field-type",
    message,
    hint,
    at: draft.placeOf([key]),
  });
  if (
    !TEXTS.includes(key) &&
    [value].flat().some((item) => typeof item === "string" && item.search(VALUE_REFERENCE) >= 0)
  )
    return wrong(`A value cannot stand in ${key}.`, VALUES_IN_PROMPTS);
  if (!v.is(FIELD_SCHEMAS[key], value) || (key === "labels" && Array.isArray(value))) return wrong(...WRONG_TYPE[key]);
  if (key !== "description") return undefined;
  const line = (value as string).trim();
  if (/[\n\r\u2028\u2029]/.test(line)) return wrong(...WRONG_TYPE.description);
  const hidden = findHidden(line);
  return hidden && wrong(`The description holds ${hidden.what}.`, "Remove it.");
}

function labelsProblem(draft: Draft, labels: object): Problem | undefined {
  const problem = (path: string[], message: string, hint: string): Problem => ({
    code: "labels",
    message,
    hint,
    at: draft.placeOf(["labels", ...path]),
  });
  const entries = Object.entries(labels);
  if (entries.length > LIMITS.labels) {
    return problem([], `There are ${entries.length} labels, past the limit of ${LIMITS.labels}.`, "Remove some.");
  }
  for (const [name, text] of entries) {
    if (typeof text !== "string")
      return problem([name], "A label's value must be text.", 'Put it in quotes, as in version: "1.10".');
    if (!name || name.length > LIMITS.labelKeyLength || text.length > LIMITS.labelValueLength) {
      const limits = `1 to ${LIMITS.labelKeyLength} characters for a name and ${LIMITS.labelValueLength} for a value`;
      return problem([name], `This label is outside the limit of ${limits}.`, "Change its length.");
    }
    // valibot drops these keys from a record, so the label would vanish when the manifest is read.
    if (["__proto__", "prototype", "constructor"].includes(name))
      return problem([name], `"${name}" cannot name a label.`, "Rename it.");
    const hidden = findHidden(`${name} ${text}`);
    if (hidden) return problem([name], `This label holds ${hidden.what}.`, "Remove it.");
  }
  return undefined;
}
