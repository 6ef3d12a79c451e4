import { type Problem, placeIn, Refusal } from "../../diagnostics/problem.js";
import type { Source } from "../../discover/source.js";
import type { Draft } from "../draft.js";
import { placeInBody } from "../passage.js";
import { type FrontMatter, parseFrontMatter } from "./front-matter.js";
import { type Head, readHead } from "./head.js";

/** Reads a Markdown routine. Throws a `Refusal` if it cannot. */
export function readMarkdown(source: Source): Draft {
  const head = readHead(source);
  if ("code" in head) throw new Refusal(head);
  return draftOf(head);
}

/** After a value without quotes, these start a YAML comment, as in `MON #1` or `Posts in #ops`. */
const DOUBTFUL_COMMENTS = { cron: /^[ \t]+#\d(?!\S)/, description: /^[ \t]+#[^\s#]/ };

function commentWarnings(source: Source, { fields, spanOf }: FrontMatter): Problem[] {
  return Object.entries(DOUBTFUL_COMMENTS).flatMap(([field, comment]): Problem[] => {
    const value = fields.has(field) ? spanOf([field]) : undefined;
    if (!value || !comment.test(source.text.slice(value.end))) return [];
    const start = source.text.indexOf("#", value.end);
    const message = `YAML reads this "#" as the start of a comment, so the ${field} ends before it.`;
    const meant =
      field === "cron" ? 'For an nth weekday, leave out the blank, as in "MON#1".' : "Put the text in quotes.";
    const hint = `${meant} For a comment, put a blank after the "#".`;
    const at = placeIn(source, { start, end: start + 1 });
    return [{ severity: "warning", code: "front-matter-comment", message, hint, at }];
  });
}

function draftOf({ opening, yaml, yamlStart, bodyStart }: Head): Draft {
  const { source } = opening;
  const frontMatter = parseFrontMatter(source, yaml, yamlStart);
  const { fields, spanOf } = frontMatter;
  const body = source.text.slice(bodyStart);
  const promptStart = source.text.length - body.trimStart().length;
  const problems = yaml.includes("#") ? commentWarnings(source, frontMatter) : [];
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
