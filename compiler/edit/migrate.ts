import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Report } from "../diagnostics/diagnostic.js";
import { problemsOf } from "../diagnostics/problem.js";
import { sortReports, toReports } from "../diagnostics/reports.js";
import { AgentFolder } from "../discover/agent-folder.js";
import { requireAgentFolder } from "../discover/layout.js";
import type { Settings } from "../settings.js";
import { LITTER, type Move, planMigration } from "./plan-migration.js";

export interface Migration {
  /** Paths from the project root. */
  moved: { from: string; to: string }[];
  /** Why each other file stays. */
  reports: Report[];
}

/** Moves each of Eve's schedules that can move to routines/, and removes schedules/ if nothing stays. */
export async function migrateSchedules({ root, agentDir }: Settings, dryRun: boolean): Promise<Migration> {
  const folder = new AgentFolder(root, agentDir);
  try {
    requireAgentFolder(folder, root);
  } catch (error) {
    return { moved: [], reports: await toReports(problemsOf(error)) };
  }
  const { top, moves, problems } = await planMigration(folder);
  if (!dryRun) for (const move of moves) applyMove(folder, move);
  if (!dryRun && folder.list(".").get(top)?.isDirectory()) removeIfEmpty(folder.absolute(top));
  return {
    moved: moves.map(({ from, to }) => ({ from: from.file, to: to.file })),
    reports: sortReports(await toReports(problems)),
  };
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
