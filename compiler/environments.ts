// The setting `environments`: for each environment, the values that `{{vars.name}}` stands for.
import { formatBytes, LIMITS } from "../runtime/base/limits.js";

export type Environments = Readonly<Record<string, Readonly<Record<string, string>>>>;

export const VALUE_REFERENCE = /\{\{[^\S\n]{0,20}vars\.([^\s{}]{1,200})[^\S\n]{0,20}\}\}/g;
export const VALUES_IN_PROMPTS =
  "Values go only into prompts and included files. For a routine that differs in more, write one for each environment, and name that in its environments field.";

type Fault = [message: string, hint: string];

const NAME = new RegExp(`^\\w[\\w-]{0,${LIMITS.nameLength - 1}}$`);
const NAME_RULE = `A name has up to ${LIMITS.nameLength} ASCII letters, digits, "_" and "-", and does not start with "-".`;
const EXAMPLE = 'Write, for instance, "environments": { "staging": { "channel": "#bots" } }.';

/** The first thing that is wrong with the setting. It never quotes a value. */
export function environmentsFault(setting: unknown): Fault | undefined {
  if (!isRecord(setting) || Object.keys(setting).length === 0)
    return ["The setting environments must be an object with a key for each environment.", EXAMPLE];
  const environments = Object.entries(setting);
  if (environments.length > LIMITS.environments)
    return [`There are ${environments.length} environments, past the limit of ${LIMITS.environments}.`, "Remove some."];
  for (const [name, values] of environments) {
    if (!NAME.test(name)) return [`"${name.slice(0, 100)}" cannot name an environment.`, NAME_RULE];
    if (!isRecord(values)) return [`The environment ${name} must be an object of values, which may be empty.`, EXAMPLE];
    const fault = valuesFault(name, Object.entries(values));
    if (fault) return fault;
  }
  return undefined;
}

function valuesFault(environment: string, values: [string, unknown][]): Fault | undefined {
  if (values.length > LIMITS.values) {
    const message = `The environment ${environment} has ${values.length} values, past the limit of ${LIMITS.values}.`;
    return [message, "Remove some."];
  }
  for (const [name, value] of values) {
    if (!NAME.test(name)) return [`"${name.slice(0, 100)}" cannot name a value of ${environment}.`, NAME_RULE];
    const subject = `The value ${name} of ${environment}`;
    if (typeof value !== "string") return [`${subject} must be text.`, 'Put it in quotes, as in "days": "30".'];
    if (Buffer.byteLength(value) > LIMITS.valueBytes) {
      const hint = "Keep long text in a Markdown file, and name it in the routine's include.";
      return [`${subject} is past the limit of ${formatBytes(LIMITS.valueBytes)}.`, hint];
    }
  }
  return undefined;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
