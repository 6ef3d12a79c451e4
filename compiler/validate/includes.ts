import { posix } from "node:path";
import { LIMITS } from "../../runtime/base/limits.js";
import { type Place, type Problem, placeIn, problemsOf, Refusal, refuse } from "../diagnostics/problem.js";
import type { AgentFolder } from "../discover/agent-folder.js";
import type { Source } from "../discover/source.js";
import type { Draft } from "../read/draft.js";
import { readHead } from "../read/markdown/head.js";
import { type Passage, placeInBody } from "../read/passage.js";
import { normalise } from "./prompt.js";

/** A Markdown file whose text is added to a prompt. */
export interface Included {
  source: Source;
  passage: Passage;
}

const SUBJECT = "This included file";
/** Shared files are read once. Past this much text, a project's includes are not shared, and keeping them saves nothing. */
const KEPT_LENGTH = 4 * LIMITS.sourceBytes;

/** The included files of one compile. */
export class Includes {
  readonly #folder: AgentFolder;
  readonly #kept = new Map<string, Included | Refusal>();
  #keptLength = 0;

  constructor(folder: AgentFolder) {
    this.#folder = folder;
  }

  /** The files that a routine names, in order. One that cannot be read adds to `problems`. */
  of(draft: Draft, names: string[], problems: Problem[]): Included[] {
    const files = new Map<string, Included>();
    if (names.length > LIMITS.includes) {
      const message = `This routine includes ${names.length} files, past the limit of ${LIMITS.includes}.`;
      problems.push({ code: "include-invalid", message, hint: "Join some of them.", at: draft.placeOf(["include"]) });
      return [];
    }
    for (const [index, name] of names.entries()) {
      try {
        const at = draft.placeOf(["include", String(index)]);
        const path = this.#resolve(name, at);
        if (files.has(path)) refuse(at, "include-invalid", `"${name}" is included twice.`, "Remove one.");
        files.set(path, this.#read(path));
      } catch (error) {
        problems.push(...problemsOf(error));
      }
    }
    return [...files.values()];
  }

  #resolve(name: string, at: Place): string {
    const written = name.replaceAll("\\", "/");
    const from = posix.dirname(at.source.path);
    const path = posix.join(from, written);
    if (/^(?:\/|[a-z]+:)/i.test(written) || /^\.\.(?:\/|$)/.test(path)) {
      const hint = `Keep it inside ${this.#folder.file(".")}/, and give its path from this file.`;
      refuse(at, "include-outside", `"${name}" is not a path to a file in the agent's folder.`, hint);
    }
    if (!/\.md$/i.test(path))
      refuse(at, "include-invalid", `"${name}" is not a Markdown file.`, "Give the path of one file that ends in .md.");
    if (this.#folder.hasFile(path)) return path;
    const fromAgent = posix.normalize(written);
    const hint = this.#folder.hasFile(fromAgent)
      ? `The path starts from this file. Write "${posix.relative(`/${from}`, `/${fromAgent}`)}".`
      : "Check the path, which starts from this file, and its case.";
    refuse(at, "include-missing", `There is no file ${this.#folder.file(path)} to include.`, hint);
  }

  #read(path: string): Included {
    let file = this.#kept.get(path);
    if (!file) {
      if (this.#keptLength > KEPT_LENGTH) {
        this.#kept.clear();
        this.#keptLength = 0;
      }
      try {
        const source = this.#folder.read(path);
        this.#keptLength += source.text.length;
        file = { source, passage: passageOf(source) };
      } catch (error) {
        file = new Refusal(...problemsOf(error));
      }
      this.#kept.set(path, file);
    }
    if (file instanceof Refusal) throw file;
    return file;
  }
}

function passageOf(source: Source): Passage {
  if (!source.text.trim())
    refuse(
      source.file,
      "prompt-empty",
      `${SUBJECT} is empty.`,
      "Write its text, or take it out of the routine's include.",
    );
  const head = readHead(source);
  if ("yaml" in head) {
    const message = "This included file has front matter, but it is only text: it has no fields, and includes nothing.";
    refuse(
      head.opening,
      "include-invalid",
      message,
      "Remove the front matter. Name every file in the routine's include.",
    );
  }
  return normalise({
    text: source.text,
    origin: () => ({ subject: SUBJECT, at: placeIn(source, { start: 0, end: 0 }) }),
    originIn: (form, offset, found) => ({ subject: SUBJECT, at: placeInBody(source, 0, form, offset, found) }),
  });
}
