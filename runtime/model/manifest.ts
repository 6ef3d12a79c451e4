import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { byCodeUnit } from "../base/text.js";
import { digestOfManifest, digestOfRoutine, type JsonMemo } from "./digest.js";

export const MANIFEST_VERSION = 1;
export const DEFAULT_AGENT_ID = "factory";
export const SLUG = /^[A-Za-z0-9][\w-]*(?:\/[A-Za-z0-9][\w-]*)*$/;

const Name = v.pipe(v.string(), v.minLength(1));
const Digest = v.pipe(v.string(), v.regex(/^sha256:[0-9a-f]{64}$/));

export const LabelsSchema = v.pipe(
  v.record(v.pipe(Name, v.maxLength(LIMITS.labelKeyLength)), v.pipe(v.string(), v.maxLength(LIMITS.labelValueLength))),
  v.maxEntries(LIMITS.labels),
);

const RoutineSchema = v.strictObject({
  slug: v.pipe(v.string(), v.maxLength(LIMITS.slugLength), v.regex(SLUG)),
  cron: v.pipe(Name, v.description("Five fields in canonical form, with Unix weekdays. It is read in the timezone.")),
  timezone: v.pipe(Name, v.description("UTC, or an IANA name.")),
  prompt: v.pipe(Name, v.maxLength(LIMITS.promptBytes)),
  enabled: v.boolean(),
  labels: LabelsSchema,
  overlap: v.optional(v.literal("allow")),
  description: v.optional(v.pipe(Name, v.description("One line for people. It is not deployed."))),
  source: v.pipe(Name, v.description("The routine's file, under agentDir.")),
  digest: Digest,
});

export const ManifestSchema = v.strictObject({
  version: v.literal(MANIFEST_VERSION),
  agentId: Name,
  agentDir: v.pipe(Name, v.description("Relative to the project root.")),
  installation: v.pipe(Name, v.description("Who owns the remote routines.")),
  environment: v.optional(v.pipe(Name, v.description("The one that it was built for."))),
  routines: v.pipe(v.array(RoutineSchema), v.maxLength(LIMITS.routines)),
  sources: v.pipe(v.record(v.string(), Digest), v.description("Every file read, by path under agentDir.")),
  digest: Digest,
});

export type Routine = v.InferOutput<typeof RoutineSchema>;
export type Manifest = v.InferOutput<typeof ManifestSchema>;
export type ManifestSettings = Pick<Manifest, "agentId" | "agentDir" | "installation" | "environment">;
type RoutineContent = Pick<Routine, "slug" | "cron" | "prompt" | "enabled" | "labels" | "overlap"> & {
  timezone?: string | undefined;
};

/** Of all that is deployed. A field at its default adds nothing, so a routine that does not use it keeps its digest. */
export function routineDigest(agentId: string, content: RoutineContent): string {
  const { slug, cron, timezone = "UTC", prompt, enabled, labels, overlap } = content;
  return digestOfRoutine({ agentId, slug, cron, timezone, prompt, enabled, labels, ...(overlap && { overlap }) });
}

export function createRoutine(
  agentId: string,
  content: RoutineContent & Pick<Routine, "source" | "description">,
): Routine {
  const { slug, cron, timezone = "UTC", prompt, enabled, overlap, description, source } = content;
  return {
    slug,
    cron,
    timezone,
    prompt,
    enabled,
    labels: sortedRecord(Object.entries(content.labels)),
    ...(overlap && { overlap }),
    ...(description && { description }),
    source,
    digest: routineDigest(agentId, content),
  };
}

export function createManifest(
  { agentId, agentDir, installation, environment }: ManifestSettings,
  routines: Routine[],
  sources: Iterable<[path: string, digest: string]>,
  memo?: JsonMemo,
): Manifest {
  const body: Omit<Manifest, "digest"> = {
    version: MANIFEST_VERSION,
    agentId,
    agentDir,
    installation,
    ...(environment && { environment }),
    routines: routines.toSorted((a, b) => byCodeUnit(a.slug, b.slug)),
    sources: sortedRecord([...sources]),
  };
  return { ...body, digest: digestOfManifest(body, memo) };
}

function sortedRecord(entries: [string, string][]): Record<string, string> {
  return Object.fromEntries(entries.sort(([a], [b]) => byCodeUnit(a, b)));
}
