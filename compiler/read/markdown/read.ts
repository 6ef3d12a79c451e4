import { type Problem, placeIn, problemsOf } from "../../diagnostics/problem.js";
import type { Source } from "../../discover/source.js";
import type { Draft } from "../draft.js";
import { placeInBody } from "../passage.js";
import { parseFrontMatter } from "./front-matter.js";
import { type Head, readHeads } from "./head.js";

/** Reads Markdown routines. One that cannot be read adds to `problems` and has no draft. */
export function readMarkdown(sources: Source[], problems: Problem[]): Draft[] {
  const drafts: Draft[] = [];
  for (const head of readHeads(sources)) {
    try {
      if ("code" in head) problems.push(head);
      else drafts.push(draftOf(head));
    } catch (error) {
      problems.push(...problemsOf(error));
    }
  }
  return drafts;
}

function draftOf({ opening, yaml, yamlStart, bodyStart }: Head): Draft {
  const { source } = opening;
  const { fields, spanOf } = parseFrontMatter(source, yaml, yamlStart);
  const body = source.text.slice(bodyStart);
  const promptStart = source.text.length - body.trimStart().length;
  const problems: Problem[] = [];
  if (fields.has("prompt")) {
    problems.push({
      code: "prompt-in-front-matter",
      message: "In Markdown the prompt is the body of the file, not a field.",
      hint: "Move its text below the closing ---.",
      at: placeIn(source, spanOf(["prompt"], "key") ?? opening),
    });
  }
  return {
    source,
    fields: fields.set("prompt", body),
    imports: [],
    problems,
    placeOf(path, part) {
      if (path[0] !== "prompt") return placeIn(source, spanOf(path, part) ?? opening);
      return placeIn(
        source,
        body.trim() ? { start: promptStart, end: promptStart } : { start: bodyStart - 3, end: bodyStart },
      );
    },
    placeInPrompt: (prompt, offset, found) => placeInBody(source, bodyStart, prompt, offset, found),
  };
}
