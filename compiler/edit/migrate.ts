import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Report } from "../diagnostics/diagnostic.js";
import { type Problem, placeIn, problemsOf, Refusal, refuse } from "../diagnostics/problem.js";
import { sortReports, toReports } from "../diagnostics/reports.js";
import { AgentFolder } from "../discover/agent-folder.js";
import { discover, type RoutineFile } from "../discover/discover.js";
import { requireAgentFolder } from "../discover/layout.js";
import { ROUTINE_EXTENSION } from "../discover/slug.js";
import { createSource, type Source } from "../discover/source.js";
import { isMarkdown, readDrafts, withScopes } from "../read/read.js";
import { isRelative } from "../read/typescript/imports.js";
import type { Import, Module } from "../read/typescript/module.js";
import type { Scopes } from "../read/typescript/scope.js";
import type { Settings } from "../settings.js";
import { validateDrafts } from "../validate/validate.js";
import { rewriteSchedule } from "./rewrite-schedule.js";

export interface Migration {
  /** Paths from the project root. */
  moved: { from: string; to: string }[];
  /** Why each other file stays. */
  reports: Report[];
}

interface Move {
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
const LITTER = /^(?:\.DS_Store|\.gitkeep|\.keep|Thumbs\.db|desktop\.ini)$/i;

/** Moves each of Eve's schedules that compiles, as a routine, to the same cron and prompt. */
export async function migrateSchedules({ root, agentDir }: Settings, dryRun: boolean): Promise<Migration> {
  const folder = new AgentFolder(root, agentDir);
  try {
    requireAgentFolder(folder, root);
  } catch (error) {
    return { moved: [], reports: await toReports(problemsOf(error)) };
  }
  const top = [...folder.list(".").keys()].find((name) => name.toLowerCase() === "schedules") ?? "schedules";
  const { files, problems } = discover(folder, top);
  const present = discover(folder);
  const blocked = present.problems.filter(({ code }) => code === "symlink" || code === "routines-folder");
  if (blocked.length > 0) return { moved: [], reports: await toReports(blocked) };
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
  if (!dryRun) for (const move of moves) applyMove(folder, move);
  if (!dryRun && folder.list(".").get(top)?.isDirectory()) removeIfEmpty(folder.absolute(top));
  return {
    moved: moves.map(({ from, to }) => ({ from: from.file, to: to.file })),
    reports: sortReports(await toReports(problems)),
  };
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
  const [{ draft, problems: invalid = [] } = {}] = await validateDrafts(await readDrafts([to], scopes, problems));
  problems.push(...invalid);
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

/** Rewriting shifts text, so a place in the rewritten file is found again in the one on disk. */
function inOriginal(problem: Problem, rewritten: Source, original: Source): Problem {
  const { at } = problem;
  if (typeof at === "string" || at.source !== rewritten) return problem;
  const fromEnd = original.text.length - (rewritten.text.length - at.start);
  const text = rewritten.text.slice(at.start, at.end);
  const start = [original.text.lastIndexOf(text, at.start), original.text.indexOf(text), Math.max(0, fromEnd)].find(
    (index) => index >= 0,
  ) as number;
  return { ...problem, at: { source: original, start, end: start + text.length } };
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

function applyMove(folder: AgentFolder, { from, to }: Move): void {
  const original = readFileSync(folder.absolute(from.path), "utf8");
  const withLineEnds = original.includes("\r\n") ? to.text.replaceAll("\n", "\r\n") : to.text;
  const text = to.text === from.text ? original : (original.startsWith("\uFEFF") ? "\uFEFF" : "") + withLineEnds;
  mkdirSync(dirname(folder.absolute(to.path)), { recursive: true });
  writeFileSync(folder.absolute(to.path), text, { flag: "wx" });
  rmSync(folder.absolute(from.path));
}

function removeIfEmpty(path: string): void {
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) removeIfEmpty(join(path, entry.name));
  const names = readdirSync(path);
  if (!names.every((name) => LITTER.test(name))) return;
  for (const name of names) rmSync(join(path, name));
  rmdirSync(path);
}
