import { posix } from "node:path";
import { isWarning, type Problem, placeIn, problemsOf, Refusal, refuse } from "../diagnostics/problem.js";
import type { AgentFolder } from "../discover/agent-folder.js";
import { discover, type RoutineFile } from "../discover/discover.js";
import { ROUTINE_EXTENSION } from "../discover/slug.js";
import { createSource, type Source } from "../discover/source.js";
import { isMarkdown, readDrafts, withScopes } from "../read/read.js";
import { isRelative } from "../read/typescript/imports.js";
import type { Import, Module } from "../read/typescript/module.js";
import type { Scopes } from "../read/typescript/scope.js";
import { Includes } from "../validate/includes.js";
import { validateDrafts } from "../validate/validate.js";
import { rewriteSchedule } from "./rewrite-schedule.js";

interface Plan {
  /** The name of Eve's folder, in its own case. */
  top: string;
  moves: Move[];
  /** Why each other file stays. */
  problems: Problem[];
}

export interface Move {
  from: Source;
  to: Source;
}

interface Ledger {
  /** The slugs in routines/, in lower case. */
  taken: Set<string>;
  /** The files in schedules/ that others import, without their extensions. */
  imported: Set<string>;
}

const SHARE = "Move what they share out of schedules/, for instance to lib/, and migrate again.";
export const LITTER = /^(?:\.DS_Store|\.gitkeep|\.keep|Thumbs\.db|desktop\.ini)$/i;

/** Finds each of Eve's schedules that compiles, as a routine, to the same cron and prompt. It writes nothing. */
export async function planMigration(folder: AgentFolder): Promise<Plan> {
  const top = [...folder.list(".").keys()].find((name) => name.toLowerCase() === "schedules") ?? "schedules";
  const { files, problems: strays } = discover(folder, top);
  // A build's advice, to rename such a file so that it is ignored, would not rid the project of schedules/.
  const problems = strays.filter(({ code }) => code !== "file-type");
  const present = discover(folder);
  const blocked = present.problems.filter(({ code }) => code === "symlink" || code === "routines-folder");
  if (blocked.length > 0) return { top, moves: [], problems: blocked };
  const taken = new Set(present.files.map(({ slug }) => slug.toLowerCase()));
  const planned: Move[] = [];
  const imported = new Set<string>();
  await withScopes(folder, new Map(), async (scopes) => {
    for (const file of files) {
      try {
        planned.push(await planMove(folder, file, { taken, imported }, scopes));
      } catch (error) {
        problems.push(...problemsOf(error));
      }
    }
  });
  const isImported = ({ from }: Move): boolean => !isMarkdown(from.path) && imported.has(stemOf(from.path));
  for (const { from } of planned.filter(isImported)) {
    problems.push({
      code: "migrate-import",
      message: "Another schedule imports this file.",
      hint: SHARE,
      at: from.file,
    });
  }
  const moves = planned.filter((move) => !isImported(move));
  const accounted = new Set([...files.map(({ path }) => folder.file(path)), ...problems.map(({ at }) => at)]);
  problems.push(...leftovers(folder, top, accounted));
  return { top, moves, problems };
}

async function planMove(
  folder: AgentFolder,
  { slug, path }: RoutineFile,
  { taken, imported }: Ledger,
  scopes: Scopes,
): Promise<Move> {
  const from = folder.read(path);
  if (taken.has(slug.toLowerCase())) {
    refuse(
      from.file,
      "slug-duplicate",
      `routines/ has a routine named ${slug} already.`,
      "Rename or remove one of them.",
    );
  }
  const scope = isMarkdown(path) ? undefined : await scopes.open(from);
  const top = path.split("/")[0] as string;
  const refuseNeighbours = (uses: [path: string, at: Problem["at"]][]): void => {
    const neighbours = uses.filter(([other]) => `${other}/`.startsWith(`${top}/`));
    for (const [other] of neighbours) imported.add(stemOf(other));
    const [first] = neighbours;
    if (first) refuse(first[1], "migrate-import", `This needs ${first[0]}, which is in schedules/ too.`, SHARE);
  };
  const edges = scope ? relativeImportsOf(scope.module) : [];
  refuseNeighbours(edges.map((edge) => [posix.join(posix.dirname(path), edge.from), placeIn(from, edge)]));
  const eve = scope && (await rewriteSchedule(scope, scopes));
  const toPath = `routines${path.slice(top.length)}`;
  // It keeps the old file's name, since that is the file to mend if this one does not compile.
  const to = createSource(toPath, from.file, eve?.text ?? from.text);
  const problems: Problem[] = [];
  const surroundings = { includes: new Includes(folder), environment: undefined };
  const [validated] = await validateDrafts(await readDrafts([to], scopes, problems), surroundings);
  const draft = validated?.draft;
  // Neither a warning nor what depends on the environment keeps a file back: the next build judges those.
  const faults = validated?.problems.filter((problem) => !isWarning(problem) && problem.code !== "environment-unknown");
  problems.push(...(faults ?? []));
  refuseNeighbours([...(draft?.imports ?? [])].map((file) => [file.path, from.file]));
  if (!draft || problems.length > 0) throw new Refusal(...problems.map((problem) => inOriginal(problem, to, from)));
  if (eve && (draft.fields.get("cron") !== eve.cron || draft.fields.get("prompt") !== eve.prompt)) {
    refuse(from.file, "migrate-changed", "As a routine, this would have another cron or prompt.", "Move it by hand.");
  }
  taken.add(slug.toLowerCase());
  return { from, to: { ...to, file: folder.file(toPath) } };
}

function relativeImportsOf({ imports, exports, starExports }: Module): Import[] {
  const onward = [...exports.values()].filter((exported) => typeof exported !== "string");
  return [...imports.values(), ...onward, ...starExports].filter((edge) => isRelative(edge.from));
}

/** The same for a file and for each way to import it. */
function stemOf(path: string): string {
  return path.replace(ROUTINE_EXTENSION, "").replace(/\/(?:index)?$/, "");
}

/** Rewriting adds lines only at the top, and shifts text within a line. This finds a place again in the file on disk. */
function inOriginal(problem: Problem, rewritten: Source, original: Source): Problem {
  const { at } = problem;
  if (typeof at === "string" || at.source !== rewritten) return problem;
  const [before = "", ...rest] = [
    rewritten.text.slice(0, at.start).split("\n").at(-1),
    ...rewritten.text.slice(at.start).split("\n"),
  ];
  const [line = "", ...below] = original.text.split("\n").slice(-rest.length);
  const lineStart = original.text.length - [line, ...below].join("\n").length;
  const text = (rest[0] as string).slice(0, at.end - at.start);
  // The same text may come more than once in the line.
  const parts = line.split(text);
  const count = before.split(text).length;
  const column =
    text && count < parts.length ? parts.slice(0, count).join(text).length : Math.min(before.length, line.length);
  return {
    ...problem,
    at: { source: original, start: lineStart + column, end: lineStart + column + at.end - at.start },
  };
}

/** Files that a build ignores still keep schedules/ there, and so keep the build failing. */
function leftovers(folder: AgentFolder, path: string, accounted: Set<unknown>): Problem[] {
  if (accounted.has(folder.file(path))) return [];
  return [...folder.list(path).values()].flatMap((entry) => {
    const at = folder.file(`${path}/${entry.name}`);
    if (entry.isDirectory()) return leftovers(folder, `${path}/${entry.name}`, accounted);
    if (accounted.has(at) || LITTER.test(entry.name)) return [];
    return {
      code: "migrate-leftover",
      message: "This is not a schedule, so it stays.",
      hint: "Move or remove it: schedules/ must go.",
      at,
    };
  });
}
