import { formatBytes, LIMITS } from "../runtime/base/limits.js";
import { createRoutine, type Routine } from "../runtime/model/manifest.js";
import type { Report } from "./diagnostics/diagnostic.js";
import { type Problem, problemsOf } from "./diagnostics/problem.js";
import { toReports } from "./diagnostics/reports.js";
import type { AgentFolder } from "./discover/agent-folder.js";
import type { RoutineFile } from "./discover/discover.js";
import type { Source } from "./discover/source.js";
import type { Draft } from "./read/draft.js";
import { readDrafts } from "./read/read.js";
import { type ImportedFile, isImportCurrent } from "./read/typescript/imports.js";
import type { Scopes } from "./read/typescript/scope.js";
import { checkDraft, validateDrafts } from "./validate/validate.js";

/** A valid routine, with what it was made from. */
export interface Compiled extends Pick<Source, "path" | "digest" | "version"> {
  routine: Routine;
  imports: ImportedFile[];
  textBytes: number;
}

interface Job {
  folder: AgentFolder;
  scopes: Scopes;
  agentId: string;
  /** By path. What is still current is not read again. */
  earlier: Map<string, Compiled>;
}

interface Batch {
  current: Compiled[];
  drafts: Draft[];
  /** By path. */
  slugs: Map<string, string>;
  problems: Problem[];
  /** How many files this batch and the earlier ones hold. */
  done: number;
}

/** Sources are held a batch at a time, so that memory follows the prompts and not the files. */
const [BATCH_FILES, BATCH_LENGTH] = [128, 256 * 1024];

export async function compileFiles(
  files: RoutineFile[],
  job: Job,
): Promise<{ compiled: Map<string, Compiled>; reports: Report[] }> {
  const compiled = new Map<string, Compiled>();
  const reports: Report[] = [];
  let [textBytes, isKnownToFit] = [0, false];
  const keep = (entry: Compiled): void => {
    compiled.set(entry.path, entry);
    textBytes += entry.textBytes;
  };
  for await (const { current, drafts, slugs, problems, done } of readBatches(files, job)) {
    current.forEach(keep);
    for (const { draft, content, problems: found } of await validateDrafts(drafts)) {
      const { path } = draft.source;
      const slug = slugs.get(path) as string;
      if (found.length > 0) problems.push(...found);
      else keep(toCompiled(createRoutine(job.agentId, { slug, ...content, source: path }), draft));
    }
    for (const report of await toReports(problems)) reports.push(report);
    // Scans and digests take most of the time, so a project on course to pass the limit is measured without them.
    if (!isKnownToFit && (textBytes / done) * files.length > LIMITS.totalTextBytes) {
      isKnownToFit = await fitsIn(LIMITS.totalTextBytes - textBytes, files.slice(done), job);
      if (!isKnownToFit) return { compiled, reports: reports.concat(await toReports([tooMuchText(job.folder)])) };
    }
  }
  return { compiled, reports };
}

async function* readBatches(files: RoutineFile[], { folder, scopes, earlier }: Job): AsyncGenerator<Batch> {
  for (let next = 0; next < files.length; ) {
    const current: Compiled[] = [];
    const sources: Source[] = [];
    const slugs = new Map<string, string>();
    const problems: Problem[] = [];
    for (let length = 0; next < files.length && sources.length < BATCH_FILES && length < BATCH_LENGTH; next++) {
      const { slug, path } = files[next] as RoutineFile;
      const known = earlier.get(path);
      if (known && folder.isCurrent(known) && known.imports.every((file) => isImportCurrent(folder, file))) {
        current.push(known);
        continue;
      }
      try {
        const source = folder.read(path);
        length += source.text.length;
        sources.push(source);
        slugs.set(path, slug);
      } catch (error) {
        problems.push(...problemsOf(error));
      }
    }
    yield { current, drafts: await readDrafts(sources, scopes, problems), slugs, problems, done: next };
  }
}

async function fitsIn(bytes: number, files: RoutineFile[], job: Job): Promise<boolean> {
  let left = bytes;
  for await (const { current, drafts } of readBatches(files, job)) {
    for (const { textBytes } of current) left -= textBytes;
    for (const draft of drafts) left -= textBytesOf(checkDraft(draft).content);
    if (left < 0) break;
  }
  return left >= 0;
}

function textBytesOf({ prompt, labels }: Pick<Routine, "prompt" | "labels">): number {
  return Buffer.byteLength(prompt) + Buffer.byteLength(Object.entries(labels).join());
}

function toCompiled(routine: Routine, { source: { path, digest, version }, imports }: Draft): Compiled {
  return { routine, path, digest, version, imports: [...imports], textBytes: textBytesOf(routine) };
}

function tooMuchText(folder: AgentFolder): Problem {
  return {
    code: "prompts-too-large",
    message: `Together, the prompts and labels are past the limit of ${formatBytes(LIMITS.totalTextBytes)}.`,
    hint: "Move shared text to the agent's instructions.",
    at: folder.file("routines"),
  };
}
