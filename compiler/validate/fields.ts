import * as v from "valibot";
import { LabelsSchema } from "../../runtime/model/manifest.js";

const Allowed = v.picklist(["email", "phone", "number", "example-secret"]);

/** The fields of a Markdown routine. A TypeScript one has `prompt` as well. */
export const FrontMatterSchema = v.strictObject({
  cron: v.pipe(
    v.string(),
    v.description(
      'When it runs, in UTC: minute, hour, day of the month, month, weekday. "0 9 * * 1-5" is 09:00 on weekdays.',
    ),
  ),
  enabled: v.optional(v.pipe(v.boolean(), v.description("false keeps the routine deployed but switched off.")), true),
  labels: v.optional(v.pipe(LabelsSchema, v.description("Up to 32 pairs of text, shown in status. Never secrets."))),
  timezone: v.optional(v.pipe(v.literal("UTC"), v.description("Routines run in UTC only."))),
  allow: v.optional(
    v.pipe(
      v.union([v.array(Allowed), Allowed]),
      v.description("Kinds of personal data, or examples of secrets, that this routine holds on purpose."),
    ),
  ),
});

export const FIELD_SCHEMAS = { ...FrontMatterSchema.entries, prompt: v.string() };

export type FieldName = keyof typeof FIELD_SCHEMAS;
export type Fields = { [Name in FieldName]?: v.InferOutput<(typeof FIELD_SCHEMAS)[Name]> };

export function isField(key: string): key is FieldName {
  return Object.hasOwn(FIELD_SCHEMAS, key);
}
