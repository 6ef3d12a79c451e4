import { constructFromEvents, EVENT_ID, type Event, getScalarValue, parseEvents, YAMLException } from "js-yaml";
import { placeIn, refuse, type Span } from "../../diagnostics/problem.js";
import type { Source } from "../../discover/source.js";
import { VALUES_IN_PROMPTS } from "../../environments.js";

export interface FrontMatter {
  fields: Map<string, unknown>;
  /** In the source. Falls back to the closest entry that exists. */
  spanOf(path: string[], part?: "key"): Span | undefined;
}

// YAML reads an unquoted "*/10 * * * *" as an alias, and reserves "@". No one means that in a cron.
const BARE_CRON = /^(?<key> *cron *:[ \t]+)(?<first>[*@])/m;
const SHAPE =
  'Write one "name: value" to a line, with a blank after the colon, and quote values as in cron: "0 9 * * 1-5".';

/** Undoes, character for character, what a word processor or a web page does to blanks and quotes around a value. */
function straighten(yaml: string): string {
  if (!/[\u00a0“‘]/.test(yaml)) return yaml;
  return yaml
    .replace(/^[ \u00a0]*(?:[\w-]+:[ \u00a0]*)?|(?<![ \u00a0])[ \u00a0]+$/gm, (layout) =>
      layout.replaceAll("\u00a0", " "),
    )
    .replace(/^( *(?:cron|timezone|overlap|include|environments): +)[“‘]([^"“”‘’\\\n]*)[”’]/gm, '$1"$2"');
}

/** Parses the YAML that stands at `offset` in the source. */
export function parseFrontMatter(source: Source, authored: string, offset: number): FrontMatter {
  const yaml = straighten(authored);
  const cronStart = BARE_CRON.exec(yaml)?.groups?.first;
  // A stand-in of the same length keeps every offset right.
  const text = cronStart ? yaml.replace(BARE_CRON, "$<key>x") : yaml;
  let events: Event[];
  let documents: unknown[];
  try {
    events = parseEvents(text, { maxDepth: 20 });
    const alias = events.find((event) => event.type === EVENT_ID.ALIAS);
    if (alias) {
      const at = placeIn(source, { start: offset + alias.anchorStart - 1, end: offset + alias.anchorEnd });
      refuse(
        at,
        "front-matter-alias",
        "Front matter has a limit of no YAML aliases.",
        'Write the value out, in quotes if it starts with "*".',
      );
    }
    documents = constructFromEvents(events, { source: text });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Without quotes, YAML takes a reference to a value for a mapping inside a mapping.
    const value = /(?<=:[ \t])\{\{ ?vars\./.exec(text);
    if (value) {
      const at = placeIn(source, { start: offset + value.index, end: offset + value.index + value[0].length });
      refuse(at, "front-matter-syntax", "A value cannot stand in the front matter.", VALUES_IN_PROMPTS);
    }
    const start = offset + Math.min(error.mark?.position ?? 0, text.length);
    refuse(
      placeIn(source, { start, end: start }),
      "front-matter-syntax",
      `The front matter is not valid YAML: ${error.reason}.`,
      SHAPE,
    );
  }
  const value = documents[0] ?? {};
  if (documents.length > 1 || typeof value !== "object" || Array.isArray(value)) {
    const at = placeIn(source, { start: offset, end: offset + text.length });
    refuse(at, "front-matter-syntax", "The front matter is not one set of fields.", SHAPE);
  }
  const fields = new Map(Object.entries(value));
  const cron = fields.get("cron");
  if (cronStart && typeof cron === "string" && cron.startsWith("x")) fields.set("cron", cronStart + cron.slice(1));
  return {
    fields,
    spanOf(path, part) {
      const span = findSpan(events, text, path, part);
      return span && { start: offset + span.start, end: offset + span.end };
    },
  };
}

function findSpan(events: Event[], text: string, path: string[], part?: "key"): Span | undefined {
  let span: Span | undefined;
  // The first event opens the document.
  let mapping = 1;
  for (const name of path) {
    if (events[mapping]?.type === EVENT_ID.SEQUENCE) {
      let item = mapping + 1;
      for (let index = Number(name); index > 0 && events[item]?.type !== EVENT_ID.POP; index--)
        item = afterNode(events, item);
      return scalarSpan(events[item]) ?? span;
    }
    if (events[mapping]?.type !== EVENT_ID.MAPPING) break;
    let key = mapping + 1;
    for (; events[key]?.type !== EVENT_ID.POP; key = afterNode(events, afterNode(events, key))) {
      const event = events[key];
      if (event?.type === EVENT_ID.SCALAR && getScalarValue(text, event) === name) break;
    }
    if (events[key]?.type === EVENT_ID.POP) break;
    mapping = key + 1;
    span = (part === "key" ? undefined : scalarSpan(events[mapping])) ?? scalarSpan(events[key]);
  }
  return span;
}

function scalarSpan(event: Event | undefined): Span | undefined {
  return event?.type === EVENT_ID.SCALAR && event.valueStart >= 0
    ? { start: event.valueStart, end: event.valueEnd }
    : undefined;
}

function afterNode(events: Event[], index: number): number {
  let [next, depth] = [index, 0];
  do {
    const type = events[next++]?.type;
    if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
    else if (type === EVENT_ID.POP) depth--;
  } while (depth > 0);
  return next;
}
