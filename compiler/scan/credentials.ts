// What secretlint's preset leaves out. No one can switch these off, so each asks for a value that looks generated.
import { isPlaceholder, isReference, looksGenerated, looksLikePassword, STAND_IN_LOGIN } from "./generated.js";
import { before, type Rule } from "./rule.js";

/** The words before "key" that make it a secret one, and not a cache's or a table's. */
const KEY_KIND = /(?:api|access|secret|private|signing|account|auth|app|license|encryption|master)[ _-]?$/i;
const OTHER_KEY = /(?:cache|primary|foreign|partition|sort|public|project|issue|idempotency|object|s3)[ _-]?$/i;

/** Whether a constant's name and value show it to be a secret, which the prompt alone would not. */
export function isNamedSecret(name: string, value: string): boolean {
  if (/\s/.test(value)) return false;
  if (/(?:passw(?:or)?d|passphrase)$/i.test(name)) return looksLikePassword(value);
  return /(?:key|token|secret)$/i.test(name) && !OTHER_KEY.test(name.slice(0, -3)) && looksGenerated(value);
}

function followsSecretWord(match: RegExpExecArray): boolean {
  const { word = "", sign, value } = match.groups ?? {};
  const prefix = before(match, 16);
  if (/^key/i.test(word)) {
    const isVariable = word === "KEY" && prefix.endsWith("_") && !OTHER_KEY.test(prefix);
    return (isVariable || KEY_KIND.test(prefix)) && looksGenerated(value);
  }
  if (!/^p/i.test(word)) return looksGenerated(value);
  if (/^pass$/i.test(word) && !prefix.endsWith("_")) return false;
  // With no ":" or "is" between, the next word may be just that, as in "password Policy2027".
  return sign ? looksLikePassword(value) : looksGenerated(value, 8) && !/^[A-Z]?[a-z]+\d+$/.test(value ?? "");
}

export const CREDENTIAL_RULES: Rule[] = [
  {
    kind: "credential",
    what: "an API key or token",
    pattern:
      /\b(?:sk-|[sr]k_(?:live|test)_|whsec_|AIza|ya29\.|GOCSPX-|xai-|pypi-|AGE-SECRET-KEY-|gh[pousr]_|eyJ(?<!-eyJ)[\w-]{8,2000}\.eyJ)[\w.-]{16,}(?<!\.)/g,
    confirm: ([value]) => looksGenerated(value),
  },
  {
    kind: "credential",
    what: "an AWS access key",
    // secretlint finds these only together with account ids, which are no secret.
    pattern: /\bA[KS]IA[A-Z\d]{16}\b/g,
    confirm: ([value]) => !value.endsWith("EXAMPLE") && !isPlaceholder(value),
  },
  {
    kind: "credential",
    what: "a private key",
    pattern: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s>]{1,20}(?:[\w+/=:,-]{4,}[\s>]{0,20})+/g,
    confirm: ([value]) => (value.match(/[\w+/]{20,}/g) ?? []).some((run) => looksGenerated(run.replaceAll("/", "+"))),
  },
  {
    kind: "credential",
    what: "an authorization header's value",
    pattern: /\b(?:[Bb]earer|Basic) {1,4}(?<value>[\w+/=.~-]{16,})(?<!\.)/g,
    confirm: ({ groups }) => looksGenerated(groups?.value),
  },
  {
    kind: "credential",
    what: "a login with its password",
    pattern: /:\/\/[^\s/:@]{0,100}:(?<value>[^\s/@]{1,200})(?=@)/g,
    confirm: ({ groups: { value = "" } = {} }) =>
      !isPlaceholder(value) && !isReference(value) && !STAND_IN_LOGIN.test(`:${value}@`),
  },
  {
    kind: "credential",
    what: "a login with its password",
    pattern: / -(?:u|-user)[ =]["']?[^\s:]{1,100}:(?<value>[^\s"'`]{8,})/g,
    confirm: (match) => looksLikePassword(match.groups?.value) && /\bcurl\b[^\n]*$/.test(before(match, 200)),
  },
  {
    kind: "credential",
    what: "a password, key or token",
    // Only the word is consumed, since what follows it may be the word that counts, as in "secret password: …".
    pattern:
      /(?<word>pass(?:w(?:or)?d|phrase)?|pwd|key|secret|token)(?=(?<ahead>["'`*]{0,3}(?:(?<sign>[ \t]{0,4}[:=]|(?: (?:for|of|to|on)(?: [\w'-]{1,30}){1,5})? is:?(?= ))|(?=[ \t]))[\s"'`*|]{0,8}(?<value>[^\s"'`;\]]{8,500})(?<![.,)])))/gi,
    confirm: followsSecretWord,
  },
];

const SIGNED_PARAMETER =
  /[?&#;](?:[\w-]{0,20}(?:sig|signature|token|secret|otp|passcode|oobcode)|code|key|api_?key|auth|pwd|jwt|ticket)=([^&#]*)/gi;
const ONE_TIME_PATH =
  /\/(?:[a-z_-]{0,20}(?:reset|magic|verif|confirm|invit|activat|one-?time)[a-z_-]{0,20}|webhooks?\/\d{1,30})\/(?!(?:commits?|blob|tree|compare|raw)\/)(?:[\w-]{1,12}\/)?([\w.=-]+)/gi;
/** Services whose addresses are the secret. */
const SECRET_ADDRESS =
  /^https?:\/\/(?:[\w-]{1,40}\.)?(?:onetimesecret\.com\/secret|share\.1password\.com\/s|send\.bitwarden\.com|pwpush\.com\/p|privnote\.com|hooks\.slack\.com\/services|hooks\.zapier\.com\/hooks\/catch\/\d+|webhook\.office\.com\/webhookb2\/[^/]+|api\.telegram\.org\/bot\d+)[/#:]+(.*)/gi;
const TOKEN_AS_USER = /^https?:\/\/([\w-]+)(?::x-oauth-basic|:)?@/gi;

export const LINK_RULE: Rule = {
  kind: "link",
  what: "a one-time or pre-signed link",
  pattern: /https?:\/\/[^\s<>"'`)\]]+/gi,
  confirm([url]) {
    const has = (pattern: RegExp, minLength: number): boolean =>
      url.search(pattern) >= 0 && [...url.matchAll(pattern)].some(([, value]) => looksGenerated(value, minLength));
    return (
      has(SIGNED_PARAMETER, 12) ||
      has(ONE_TIME_PATH, 16) ||
      has(SECRET_ADDRESS, 6) ||
      has(TOKEN_AS_USER, 20) ||
      /[?&]X-(?:Amz|Goog)-Signature=\w/i.test(url)
    );
  },
};
