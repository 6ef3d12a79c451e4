import * as v from "valibot";
import { LIMITS } from "../../runtime/base/limits.js";
import { LabelsSchema } from "../../runtime/model/manifest.js";

/** What `new` writes for a prompt. */
export const PLACEHOLDER_PROMPT = "Replace this line with what the agent should do, then set enabled to true.";

const Allowed = v.picklist(["email", "phone", "number", "example-secret"]);
const Name = v.pipe(v.string(), v.minLength(1), v.maxLength(LIMITS.pathLength));
const Names = v.union([v.array(Name), Name]);

/** The fields of a Markdown routine. A TypeScript one has `prompt` as well. */
export const FrontMatterSchema = v.strictObject({
  cron: v.pipe(
    v.string(),
    v.description(
      'When it runs, in its time zone: minute, hour, day of the month, month, weekday. "0 9 * * 1-5" is 09:00 on weekdays, "0 9 L * *" on the last day of the month, and "0 9 * * MON#1" on its first Monday.',
    ),
  ),
  timezone: v.optional(
    v.pipe(v.string(), v.description("The zone that the cron is read in: UTC, or an IANA name such as Europe/Paris.")),
    "UTC",
  ),
  description: v.optional(
    v.pipe(
      v.string(),
      v.maxLength(LIMITS.descriptionLength),
      v.description("One line for people. It is never sent to the model."),
    ),
  ),
  include: v.optional(v.pipe(Names, v.description("Markdown files to add after the prompt, by path from this file."))),
  enabled: v.optional(v.pipe(v.boolean(), v.description("false keeps the routine deployed but switched off.")), true),
  environments: v.optional(
    v.pipe(Names, v.description("The environments in which it is on. Elsewhere it is built as switched off.")),
  ),
  overlap: v.optional(
    v.pipe(v.picklist(["skip", "allow"]), v.description("Whether a run starts while an earlier one is still going.")),
    "skip",
  ),
  labels: v.optional(v.pipe(LabelsSchema, v.description("Up to 32 pairs of text, shown in status. Never secrets."))),
  allow: v.optional(
    v.pipe(
      v.union([v.array(Allowed), Allowed]),
      v.description("What this routine holds on purpose: kinds of personal data, or made-up secrets."),
    ),
  ),
});

export const FIELD_SCHEMAS = { ...FrontMatterSchema.entries, prompt: v.string() };

export type FieldName = keyof typeof FIELD_SCHEMAS;
export type Fields = { [Name in FieldName]?: v.InferOutput<(typeof FIELD_SCHEMAS)[Name]> };

export function isField(key: string): key is FieldName {
  return Object.hasOwn(FIELD_SCHEMAS, key);
}
