import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { byCodeUnit } from "../base/text.js";
import { digestOfJson, digestOfManifest, type JsonMemo } from "./digest.js";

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
  cron: v.pipe(Name, v.description("Five fields in canonical form, with Unix weekdays.")),
  timezone: v.literal("UTC"),
  prompt: v.pipe(Name, v.maxLength(LIMITS.promptBytes)),
  enabled: v.boolean(),
  labels: LabelsSchema,
  source: v.pipe(Name, v.description("The routine's file, under agentDir.")),
  digest: Digest,
});

export const ManifestSchema = v.strictObject({
  version: v.literal(MANIFEST_VERSION),
  agentId: Name,
  agentDir: v.pipe(Name, v.description("Relative to the project root.")),
  installation: v.pipe(Name, v.description("Who owns the remote routines.")),
  routines: v.pipe(v.array(RoutineSchema), v.maxLength(LIMITS.routines)),
  sources: v.pipe(v.record(v.string(), Digest), v.description("Every file read, by path under agentDir.")),
  digest: Digest,
});

export type Routine = v.InferOutput<typeof RoutineSchema>;
export type Manifest = v.InferOutput<typeof ManifestSchema>;
export type ManifestSettings = Pick<Manifest, "agentId" | "agentDir" | "installation">;
type RoutineContent = Pick<Routine, "slug" | "cron" | "prompt" | "enabled" | "labels">;

export function routineDigest(agentId: string, { slug, cron, prompt, enabled, labels }: RoutineContent): string {
  return digestOfJson({ agentId, slug, cron, timezone: "UTC", prompt, enabled, labels });
}

export function createRoutine(agentId: string, content: RoutineContent & Pick<Routine, "source">): Routine {
  const { slug, cron, prompt, enabled, source } = content;
  const labels = sortedRecord(Object.entries(content.labels));
  return { slug, cron, timezone: "UTC", prompt, enabled, labels, source, digest: routineDigest(agentId, content) };
}

export function createManifest(
  { agentId, agentDir, installation }: ManifestSettings,
  routines: Routine[],
  sources: Iterable<[path: string, digest: string]>,
  memo?: JsonMemo,
): Manifest {
  const body: Omit<Manifest, "digest"> = {
    version: MANIFEST_VERSION,
    agentId,
    agentDir,
    installation,
    routines: routines.toSorted((a, b) => byCodeUnit(a.slug, b.slug)),
    sources: sortedRecord([...sources]),
  };
  return { ...body, digest: digestOfManifest(body, memo) };
}

function sortedRecord(entries: [string, string][]): Record<string, string> {
  return Object.fromEntries(entries.sort(([a], [b]) => byCodeUnit(a, b)));
}
