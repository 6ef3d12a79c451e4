const KiB = 1024;
const MiB = 1024 * KiB;

/** Every limit on source and manifests. docs/authoring.md lists them. */
export const LIMITS = {
  promptBytes: 64 * KiB,
  sourceBytes: MiB,
  frontMatterBytes: 64 * KiB,
  slugLength: 200,
  folderDepth: 16,
  expressionDepth: 1000,
  routines: 50_000,
  cronLength: 512,
  labels: 32,
  labelKeyLength: 128,
  labelValueLength: 1024,
  descriptionLength: 1024,
  /** Of one routine. */
  includes: 32,
  pathLength: 1024,
  environments: 32,
  /** Of one environment. */
  values: 256,
  valueBytes: 4 * KiB,
  /** Of an environment or a value. */
  nameLength: 64,
  /** All prompts and labels of one project, which a build holds in memory together. */
  totalTextBytes: 64 * MiB,
  manifestBytes: 192 * MiB,
} as const;

export function formatBytes(bytes: number): string {
  return bytes >= MiB ? `${bytes / MiB} MiB` : `${bytes / KiB} KiB`;
}
