import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { type Problem, Refusal, refuse } from "../diagnostics/problem.js";
import type { AgentFolder } from "./agent-folder.js";

export function hasEveLayout(root: string): boolean {
  return ["schedules", "routines", "agent.ts", "instructions.md"].some((name) => existsSync(join(root, "agent", name)));
}

/** Throws a `Refusal` unless the agent folder is a real folder. */
export function requireAgentFolder(folder: AgentFolder, root: string): void {
  const absolute = folder.absolute(".");
  folder.watched.folders.add(absolute);
  const stats = existsSync(absolute) ? lstatSync(absolute) : undefined;
  if (stats?.isSymbolicLink()) throw new Refusal(folder.symlinkProblem("."));
  if (stats?.isDirectory()) return;
  const setting = (agentDir: string): string => `"openbot": { "routines": { "agentDir": "${agentDir}" } }`;
  refuse(
    folder.file("."),
    "agent-dir-missing",
    "There is no agent folder here.",
    hasEveLayout(root)
      ? `This project keeps its agent in agent/, as Eve does. Add ${setting("agent")} to package.json, or pass --agent-dir agent.`
      : `Create it, or name yours in package.json: ${setting("path/to/agent")}.`,
  );
}

/** Finds routines in places where they would never run. */
export function checkLayout(folder: AgentFolder): Problem[] {
  const problems: Problem[] = [];
  for (const [name, entry] of folder.list(".")) {
    const at = folder.file(name);
    if (name.toLowerCase() === "schedules" && !entry.isFile()) {
      problems.push({
        code: "schedules-folder",
        message:
          "OpenBot calls recurring work a Routine and reads it from routines/, not schedules/. Tilde owns the scheduling, so nothing here would run.",
        hint: 'Run "openbot routine migrate" to move these files to routines/.',
        at,
      });
    } else if (name !== "routines" && /^routines?$/i.test(name) && !entry.isFile()) {
      const message = `Routines are read from routines/ only, so nothing in ${name}/ would run.`;
      const severity = name.toLowerCase() === "routines" ? {} : { severity: "warning" as const };
      problems.push({ ...severity, code: "routines-folder", message, hint: 'Rename it to "routines".', at });
    }
  }
  return problems.concat(subagentRoutines(folder, ""));
}

function subagentRoutines(folder: AgentFolder, agent: string): Problem[] {
  const subagents = folder.list(agent.slice(0, -1) || ".").get("subagents");
  if (!subagents || !existsSync(`${folder.absolute(`${agent}subagents`)}/`)) return [];
  return [...folder.list(`${agent}subagents`).values()].flatMap((entry) => {
    const path = `${agent}subagents/${entry.name}`;
    // Links are looked through but not walked, as they can loop.
    const nested = entry.isDirectory() && subagents.isDirectory() ? subagentRoutines(folder, `${path}/`) : [];
    const names = existsSync(`${folder.absolute(path)}/`) ? [...folder.list(path).values()] : [];
    return nested.concat(
      names
        .filter((inner) => /^(?:routines|schedules)$/i.test(inner.name) && !inner.isFile())
        .map(({ name }) => ({
          code: "subagent-routines",
          message: "A subagent cannot have routines: a routine always invokes the primary agent.",
          hint: `Move them to ${folder.file("routines")}/, and have each prompt delegate to the subagent.`,
          at: folder.file(`${path}/${name}`),
        })),
    );
  });
}
