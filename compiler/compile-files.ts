import { formatBytes, LIMITS } from "../runtime/model/limits.js";
import { createRoutine, type Routine } from "../runtime/model/manifest.js";
import type { Report } from "./diagnostics/diagnostic.js";
import { type Problem, problemsOf } from "./diagnostics/problem.js";
import { toReports } from "./diagnostics/reports.js";
import type { Draft } from "./draft.js";
import type { AgentFolder } from "./files/agent-folder.js";
import type { RoutineFile } from "./files/discover.js";
import type { Source } from "./files/source.js";
import { readDrafts } from "./read.js";
import { type ImportedFile, isImportCurrent } from "./typescript/imports.js";
import type { Scopes } from "./typescript/scope.js";
import { validateDrafts } from "./validate/validate.js";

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

/** Sources are held a batch at a time, so that memory follows the prompts and not the files. */
const [BATCH_FILES, BATCH_LENGTH] = [128, 256 * 1024];

export async function compileFiles(
  files: RoutineFile[],
  { folder, scopes, agentId, earlier }: Job,
): Promise<{ compiled: Map<string, Compiled>; reports: Report[] }> {
  const compiled = new Map<string, Compiled>();
  const reports: Report[] = [];
  let textBytes = 0;
  const keep = (entry: Compiled): void => {
    compiled.set(entry.path, entry);
    textBytes += entry.textBytes;
  };
  for (let next = 0; next < files.length && textBytes <= LIMITS.totalTextBytes; ) {
    const sources: Source[] = [];
    const slugs = new Map<string, string>();
    const problems: Problem[] = [];
    for (let length = 0; next < files.length && sources.length < BATCH_FILES && length < BATCH_LENGTH; next++) {
      const { slug, path } = files[next] as RoutineFile;
      const known = earlier.get(path);
      if (known && folder.isCurrent(known) && known.imports.every((file) => isImportCurrent(folder, file))) {
        keep(known);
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
    for (const { draft, content, problems: found } of await validateDrafts(
      await readDrafts(sources, scopes, problems),
    )) {
      const { path } = draft.source;
      if (found.length > 0) problems.push(...found);
      else
        keep(toCompiled(createRoutine(agentId, { slug: slugs.get(path) as string, ...content, source: path }), draft));
    }
    if (textBytes > LIMITS.totalTextBytes) problems.push(tooMuchText(folder));
    for (const report of await toReports(problems)) reports.push(report);
  }
  return { compiled, reports };
}

function toCompiled(routine: Routine, { source: { path, digest, version }, imports }: Draft): Compiled {
  const textBytes = Buffer.byteLength(routine.prompt) + Buffer.byteLength(Object.entries(routine.labels).join());
  return { routine, path, digest, version, imports: [...imports], textBytes };
}

function tooMuchText(folder: AgentFolder): Problem {
  return {
    code: "prompts-too-large",
    message: `Together, the prompts and labels are past the limit of ${formatBytes(LIMITS.totalTextBytes)}.`,
    hint: "Move shared text to the agent's instructions.",
    at: folder.file("routines"),
  };
}
