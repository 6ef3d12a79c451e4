import { formatBytes, LIMITS } from "../runtime/base/limits.js";
import { createRoutine, type Routine } from "../runtime/model/manifest.js";
import type { Report } from "./diagnostics/diagnostic.js";
import { isWarning, type Problem, problemsOf } from "./diagnostics/problem.js";
import { toReports } from "./diagnostics/reports.js";
import type { AgentFolder } from "./discover/agent-folder.js";
import type { RoutineFile } from "./discover/discover.js";
import type { Source } from "./discover/source.js";
import type { Draft } from "./read/draft.js";
import { readEnvironment } from "./read/environment.js";
import { readDrafts } from "./read/read.js";
import { type ImportedFile, isImportCurrent } from "./read/typescript/imports.js";
import type { Scopes } from "./read/typescript/scope.js";
import type { Settings } from "./settings.js";
import { Includes } from "./validate/includes.js";
import { checkDraft, type Surroundings, type Validated, validateDrafts } from "./validate/validate.js";

/** A valid routine, with what it was made from. */
export interface Compiled extends Pick<Source, "path" | "digest" | "version">, Pick<Validated, "included" | "values"> {
  routine: Routine;
  imports: ImportedFile[];
  warnings: Problem[];
  textBytes: number;
}

interface Project extends Surroundings {
  folder: AgentFolder;
  scopes: Scopes;
  agentId: string;
  /** By path. What is still current is not read again. */
  earlier: Map<string, Compiled>;
}

/** What every file of one compile shares. */
export function projectOf(folder: AgentFolder, settings: Settings): Omit<Project, "scopes" | "earlier"> {
  return { folder, environment: readEnvironment(settings), includes: new Includes(folder), agentId: settings.agentId };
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
const [BATCH_FILES, BATCH_LENGTH] = [32, 256 * 1024];

export async function compileFiles(
  files: RoutineFile[],
  project: Project,
): Promise<{ compiled: Map<string, Compiled>; reports: Report[] }> {
  const compiled = new Map<string, Compiled>();
  const reports: Report[] = [];
  let [textBytes, isKnownToFit] = [0, false];
  const keep = (entry: Compiled): void => {
    compiled.set(entry.path, entry);
    textBytes += entry.textBytes;
  };
  for await (const { current, drafts, slugs, problems, done } of readBatches(files, project)) {
    for (const entry of current) {
      keep(entry);
      problems.push(...entry.warnings);
    }
    for (const validated of await validateDrafts(drafts, project)) {
      const { path } = validated.draft.source;
      problems.push(...validated.problems);
      if (!validated.problems.every(isWarning)) continue;
      const slug = slugs.get(path) as string;
      keep(toCompiled(createRoutine(project.agentId, { slug, ...validated.content, source: path }), validated));
    }
    // A dev server that runs this must go on answering.
    if (drafts.length > 0 && done < files.length) await new Promise(setImmediate);
    for (const report of await toReports([...new Set(problems)])) reports.push(report);
    // Scans and digests take most of the time, so a project on course to pass the limit is measured without them.
    if (!isKnownToFit && (textBytes / done) * files.length > LIMITS.totalTextBytes) {
      isKnownToFit = await fitsIn(LIMITS.totalTextBytes - textBytes, files.slice(done), project);
      if (!isKnownToFit) return { compiled, reports: reports.concat(await toReports([tooMuchText(project.folder)])) };
    }
  }
  return { compiled, reports };
}

async function* readBatches(files: RoutineFile[], { folder, scopes, earlier }: Project): AsyncGenerator<Batch> {
  for (let next = 0; next < files.length; ) {
    const current: Compiled[] = [];
    const sources: Source[] = [];
    const slugs = new Map<string, string>();
    const problems: Problem[] = [];
    for (let length = 0; next < files.length && sources.length < BATCH_FILES && length < BATCH_LENGTH; next++) {
      const { slug, path } = files[next] as RoutineFile;
      const known = earlier.get(path);
      if (known && isCurrent(known, folder)) {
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

async function fitsIn(bytes: number, files: RoutineFile[], project: Project): Promise<boolean> {
  let left = bytes;
  for await (const { current, drafts } of readBatches(files, project)) {
    for (const { textBytes } of current) left -= textBytes;
    for (const draft of drafts) left -= textBytesOf(checkDraft(draft, project).content);
    if (left < 0) break;
  }
  return left >= 0;
}

function isCurrent(entry: Compiled, folder: AgentFolder): boolean {
  try {
    return (
      folder.isCurrent(entry) &&
      entry.imports.every((file) => isImportCurrent(folder, file)) &&
      entry.included.every((file) => folder.hasFile(file.path) && folder.isCurrent(file))
    );
  } catch {
    // Reading the routine again will say what is wrong.
    return false;
  }
}

function textBytesOf({ prompt, labels, description = "" }: Validated["content"]): number {
  return Buffer.byteLength(prompt) + Buffer.byteLength(Object.entries(labels).join() + description);
}

function toCompiled(routine: Routine, { draft, included, values, problems: warnings }: Validated): Compiled {
  const { path, digest, version } = draft.source;
  const imports = [...draft.imports];
  return { routine, path, digest, version, imports, included, values, warnings, textBytes: textBytesOf(routine) };
}

function tooMuchText(folder: AgentFolder): Problem {
  return {
    code: "prompts-too-large",
    message: `Together, the prompts, labels and descriptions are past the limit of ${formatBytes(LIMITS.totalTextBytes)}.`,
    hint: "Move shared text to the agent's instructions.",
    at: folder.file("routines"),
  };
}
