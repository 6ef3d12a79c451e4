// The program of the thread that start.ts starts.
import { parentPort, workerData } from "node:worker_threads";
import { LIMITS } from "../../runtime/base/limits.js";
import { compileFiles, projectOf } from "../compile-files.js";
import { AgentFolder } from "../discover/agent-folder.js";
import { withScopes } from "../read/read.js";
import type { Share } from "./start.js";

const FILES_A_MESSAGE = 64;
/** Only the first thread can refuse a project as too large, so this one must not run far ahead of it. */
const MOST_TEXT_BYTES = LIMITS.totalTextBytes / 4;

const { settings, files } = workerData as Share;
const project = projectOf(new AgentFolder(settings.root, settings.agentDir), settings);

withScopes(project.folder, new Map(), async (scopes) => {
  for (let end = files.length, textBytes = 0; end > 0 && textBytes < MOST_TEXT_BYTES; end -= FILES_A_MESSAGE) {
    const some = files.slice(Math.max(0, end - FILES_A_MESSAGE), end);
    const { compiled } = await compileFiles(some, { ...project, scopes, earlier: new Map() });
    const entries = [...compiled.values()];
    for (const entry of entries) textBytes += entry.textBytes;
    parentPort?.postMessage(entries);
  }
});
