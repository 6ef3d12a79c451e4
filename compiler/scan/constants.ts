// The rule secret-constant: secrets that only the name of their TypeScript constant gives away.
import { NO_SECRET, VARIANT } from "./guesses.js";
import type { Finding } from "./rule.js";
import { looksGenerated, looksLikePassword } from "./values.js";

/** The secret constants that went into a value. It shares the trails of the constants that it read, and copies none. */
export type SecretTrail = ({ name: string; value: string } | SecretTrail)[];

const SECRET_NAME = new RegExp(`(?:(?<password>passw(?:or)?d|passphrase)|key|token|secret)${VARIANT.source}$`, "i");

/** Whether a constant's name and value show it to be a secret, which the prompt alone would not. */
export function isNamedSecret(name: string, value: string): boolean {
  const match = SECRET_NAME.exec(name);
  if (!match || /\s/.test(value)) return false;
  return match.groups?.password
    ? looksLikePassword(value)
    : !NO_SECRET.test(name.slice(0, match.index)) && looksGenerated(value);
}

/** By value, the names on a trail. */
export function namesOn(trail: SecretTrail): Map<string, string> {
  const names = new Map<string, string>();
  // A set visits what is added while it is read, and each trail once.
  const trails = new Set([trail]);
  for (const steps of trails) {
    for (const step of steps) {
      if (Array.isArray(step)) trails.add(step);
      else if (!names.has(step.value)) names.set(step.value, step.name);
    }
  }
  return names;
}

/** Where a text holds the values of such constants, given their names by value. */
export function findNamedSecrets(text: string, names: Iterable<[value: string, name: string]>): Finding[] {
  return [...names].flatMap(([value, name]) => {
    const start = text.indexOf(value);
    const what = `the constant ${name}, which looks like a secret`;
    return start < 0 ? [] : { rule: "secret-constant", kind: "example-secret", what, start, end: start + value.length };
  });
}
