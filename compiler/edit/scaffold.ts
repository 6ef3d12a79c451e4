import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { RoutineError } from "../../runtime/base/errors.js";
import { LIMITS } from "../../runtime/base/limits.js";
import { printable } from "../../runtime/base/text.js";
import type { CadenceSpec } from "../../runtime/cadence/cadence.js";
import { parseCron } from "../../runtime/cadence/parse.js";
import { type Problem, problemsOf } from "../diagnostics/problem.js";
import { AgentFolder } from "../discover/agent-folder.js";
import { discover } from "../discover/discover.js";
import { hasEveLayout, requireAgentFolder } from "../discover/layout.js";
import { isIgnored, ROUTINE_EXTENSION, slugProblem } from "../discover/slug.js";
import { ROUTINE_FORM } from "../read/typescript/definition.js";
import type { Settings } from "../settings.js";
import { PLACEHOLDER_PROMPT } from "../validate/fields.js";

function template({ cron, timezone }: CadenceSpec, typescript: boolean): string {
  const fields = [`cron: "${cron.trim().replace(/\s+/g, " ")}"`, `timezone: "${timezone}"`, "enabled: false"];
  if (!typescript) return `---\n${fields.join("\n")}\n---\n\n${PLACEHOLDER_PROMPT}\n`;
  return `import { defineRoutine } from "${ROUTINE_FORM.entry}";

export default defineRoutine({
  ${fields.join(",\n  ")},
  prompt: "${PLACEHOLDER_PROMPT}",
});
`;
}

/** A new agent folder beside the real one would take its place, and the real routines would vanish from the build. */
function misplaced(folder: AgentFolder, root: string): Problem | undefined {
  try {
    if (hasEveLayout(root) || !existsSync(root)) requireAgentFolder(folder, root);
    return undefined;
  } catch (error) {
    return problemsOf(error)[0];
  }
}

/** Writes a routine that compiles and is switched off. Returns its path from the project root. */
export function scaffoldRoutine({ root, agentDir }: Settings, name: string, cadence: CadenceSpec, ts: boolean): string {
  const slug = name.replace(ROUTINE_EXTENSION, "");
  const extension = name.slice(slug.length).toLowerCase() || (ts ? ".ts" : ".md");
  const path = `routines/${slug}${extension}`;
  const folder = new AgentFolder(root, agentDir);
  const file = folder.file(path);
  const problem = misplaced(folder, root) ?? slugProblem(slug, file);
  if (problem) throw new RoutineError(problem.code, printable(problem.message), problem.hint);
  if (isIgnored(path.split("/").at(-1) as string, false) || slug.split("/").length - 1 > LIMITS.folderDepth) {
    throw new RoutineError("slug-invalid", `A build would not read ${file}.`, "Choose another slug.");
  }
  parseCron(cadence.cron);
  const { files, problems } = discover(folder);
  const other = files.find((routine) => routine.slug.toLowerCase() === slug.toLowerCase());
  if (other || existsSync(folder.absolute(path))) {
    throw new RoutineError(
      "slug-duplicate",
      `${folder.file(other?.path ?? path)} is there already.`,
      "Edit it, or choose another slug.",
    );
  }
  const link = problems.find(({ code, at }) => code === "symlink" && file.startsWith(`${at}/`));
  if (link) throw new RoutineError(link.code, `${link.at}: ${link.message}`, link.hint);
  mkdirSync(dirname(folder.absolute(path)), { recursive: true });
  writeFileSync(folder.absolute(path), template(cadence, extension !== ".md"), { flag: "wx" });
  return file;
}
