import { readFileSync } from "node:fs";
import { join } from "node:path";
import { didYouMean } from "../../runtime/base/text.js";
import { type Problem, placeIn, refuse } from "../diagnostics/problem.js";
import { createSource, type Source, withUnixLineEnds } from "../discover/source.js";
import type { Settings } from "../settings.js";
import type { Passage } from "./passage.js";

/** The environment that is being built. */
export interface Environment {
  name: string;
  /** Of every environment of the project. */
  names: string[];
  values: Map<string, Passage>;
}

const PACKAGE = "package.json";

/** Undefined if the project has none. Throws a `Refusal` unless the settings name one of its own. */
export function readEnvironment({ root, environments, environment: name }: Settings): Environment | undefined {
  const names = Object.keys(environments ?? {});
  if (name === undefined) {
    if (!environments) return undefined;
    const hint = `Name one with the setting or plugin option "environment", or with --environment: ${names.join(", ")}.`;
    refuse(PACKAGE, "environment-required", "This project has environments, but none is chosen.", hint);
  }
  if (!names.includes(name)) refuse(PACKAGE, "environment-unknown", ...unknownEnvironment(name, names));
  const values = new Map<string, Passage>();
  let source: Source | undefined;
  for (const [key, text] of Object.entries(environments?.[name] ?? {})) {
    values.set(key, {
      text: withUnixLineEnds(text),
      originOf(_offset, found) {
        source ??= readPackage(root);
        return { subject: `The value ${key} of ${name}`, at: placeOfValue(source, [name, key], text, found) };
      },
    });
  }
  return { name, names, values };
}

export function unknownEnvironment(name: string, names: string[]): [message: string, hint: string] {
  const hint =
    names.length > 0
      ? `${didYouMean(name, names)}The environments are ${names.join(", ")}.`
      : 'The project has none. Declare them in package.json, in the setting "environments".';
  return [`"${name}" is not an environment of this project.`, hint];
}

function readPackage(root: string): Source {
  try {
    return createSource(PACKAGE, PACKAGE, new TextDecoder().decode(readFileSync(join(root, PACKAGE))));
  } catch {
    // The values came from a plugin option.
    return createSource(PACKAGE, PACKAGE, "");
  }
}

/** `JSON.parse` keeps no places, so the value is found again by its keys. Those are names, which need no escaping. */
function placeOfValue(
  source: Source,
  [environment, key]: [string, string],
  value: string,
  found: string,
): Problem["at"] {
  let start = 0;
  for (const pattern of [`"environments"\\s*:\\s*\\{`, `"${environment}"\\s*:\\s*\\{`, `"${key}"\\s*:\\s*"`]) {
    const match = new RegExp(pattern).exec(source.text.slice(start));
    if (!match) return PACKAGE;
    start += match.index + match[0].length;
  }
  const inside = source.text.slice(start, start + JSON.stringify(value).length).indexOf(found);
  start += Math.max(0, inside);
  return placeIn(source, { start, end: start + (inside < 0 ? 1 : found.length) });
}
