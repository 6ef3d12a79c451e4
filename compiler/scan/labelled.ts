// Secrets of no known shape, which the word or the name before them gives away.
import { looksGenerated, looksLikePassword } from "./generated.js";
import { before, type Rule } from "./rule.js";

/** The words before "key" that make it a secret one, and not a cache's or a table's. */
const KEY_KIND =
  /(?:api|access|secret|private|signing|account|auth|app|license|encryption|master|subscription|routing|integration)[ _-]?$/i;
const OTHER_KEY =
  /(?:cache|primary|foreign|partition|sort|public|project|issue|idempotency|object|s3|sheet|flag|gpg|kms)[ _-]?$/i;
const GPG_KEY_ID = /^(?:[\dA-F]{16}|[\dA-F]{40})$/;
/** As in API_KEY_PROD. Other endings, such as _ID or _NAME, are about a secret and not one. */
const VARIANT = /(?:[_-]?(?:prod(?:uction)?|stag(?:e|ing)|dev|test|live|base|value|old|new|v?\d))?/;
const SECRET_NAME = new RegExp(`(?:(?<password>passw(?:or)?d|passphrase)|key|token|secret)${VARIANT.source}$`, "i");

// Only the word is consumed, since what follows it may be the word that counts, as in "secret password: …".
const LABELLED = new RegExp(
  [
    /(?<word>pass(?:w(?:or)?d|wort|phrase|e(?<=mot de passe))?|pwd|identified by(?= ')|contraseña|\bsenha|パスワード|密码|key|secret|token)/
      .source,
    "(?=(?<ahead>",
    VARIANT.source,
    /["'`*\]]{0,3}/.source,
    "(?:(?<sign>",
    /(?: (?:for|of|to|on)(?: [\w'-]{1,30}){1,5}| \([\w -]{1,20}\)|: string)?(?:[ \t]{0,40}(?::=|=>|[:=：])| is:?(?= ))/
      .source,
    ")|(?=[ \t]))",
    /[\s"'`*|“‘]{0,40}(?<value>[^\s"'`”’\]]{8,500})(?<![.,;)])/.source,
    "))",
  ].join(""),
  "gi",
);

/** Whether a constant's name and value show it to be a secret, which the prompt alone would not. */
export function isNamedSecret(name: string, value: string): boolean {
  const match = SECRET_NAME.exec(name);
  if (!match || /\s/.test(value)) return false;
  return match.groups?.password
    ? looksLikePassword(value)
    : !OTHER_KEY.test(name.slice(0, match.index)) && looksGenerated(value);
}

function followsSecretWord(match: RegExpExecArray): boolean {
  const { word = "", sign, value: rest = "" } = match.groups ?? {};
  // In a query or a connection string, the next pair or placeholder is no part of the value.
  const value = rest.split(/[;&](?=\w+=|[$%{]\{)/, 1)[0] as string;
  const prefix = before(match, 16);
  if (/^key/i.test(word)) {
    const isVariable = word === "KEY" && prefix.endsWith("_") && !OTHER_KEY.test(prefix);
    if (/signing.$/i.test(prefix) && GPG_KEY_ID.test(value)) return false;
    return (isVariable || KEY_KIND.test(prefix)) && looksGenerated(value);
  }
  if (/^(?:secret|token)$/i.test(word)) return looksGenerated(value);
  if (/^pass$/i.test(word) && !prefix.endsWith("_")) return false;
  // With no ":" or "is" between, the next word may be just that, as in "password Policy2027".
  return sign || prefix.endsWith("with ")
    ? looksLikePassword(value)
    : looksGenerated(value, 8) && !/^[A-Z]?[a-z]+\d+$/.test(value);
}

export const LABELLED_RULE: Rule = {
  kind: "credential",
  what: "a password, key or token",
  pattern: LABELLED,
  confirm: followsSecretWord,
};
