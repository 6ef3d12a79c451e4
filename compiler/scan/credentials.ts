// What secretlint's preset leaves out. No one can switch these off, so each asks for a value that looks generated.
import type { Rule } from "./rule.js";

const PLACEHOLDER = /[$%]\{|\{\{|^[<{[(*]|^[$%][A-Za-z_]|[xX]{6}|\*{3}|\.{3}|…|your[-_]|placeholder|redacted|changeme/i;
/** The name of a variable, a path or an address, which says where a secret is and not what it is. */
const REFERENCE = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^(?:process|env|secrets?|vault|config)[.:/]|^[~.]*\/|^\w+:\/\/|^arn:/;
/** Lower-case words and short numbers, such as "billing-api-key-v2". */
const WORDS = /^[a-z]+\d{0,2}(?:[-_./](?:[a-z]+\d{0,2}|\d{1,4}))+$/;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

function looksGenerated(value = "", minLength = 16): boolean {
  const varied =
    (/\d/.test(value) && /[a-z]/i.test(value)) || (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 5;
  return value.length >= minLength && varied && !isPlaceholder(value) && !REFERENCE.test(value) && !WORDS.test(value);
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
    pattern: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s{1,20}(?:[\w+/=:,-]{4,}\s{0,20})+/g,
    confirm: ([value]) => /[\w+/]{20}/.test(value),
  },
  {
    kind: "credential",
    what: "an authorization header's value",
    pattern: /\b(?:[Bb]earer|Basic|Token) {1,4}(?<value>[\w+/=.~-]{16,})/g,
    confirm: ({ groups }) => looksGenerated(groups?.value),
  },
  {
    kind: "credential",
    what: "an address with a password in it",
    pattern: /:\/\/[^\s/:@]{0,100}:(?<value>[^\s/@]{1,200})@/g,
    confirm: ({ groups: { value = "" } = {} }) =>
      !isPlaceholder(value) && !REFERENCE.test(value) && !/^pass(?:word)?$/i.test(value),
  },
  {
    kind: "credential",
    what: "a password, key or token",
    pattern:
      /(?:(?<password>passw(?:or)?d|passphrase)|(?:api|access|secret|private|signing)[ _-]?key|secret|token)["'`*]{0,3}(?: {0,4}[:=]| is:?)[ "'`*]{0,6}(?<value>[^\s"'`]{8,})/gi,
    confirm: ({ groups: { password, value = "" } = {} }) =>
      looksGenerated(value.slice(0, 500).replace(/[.,;)]{1,3}$/, ""), password ? 8 : 16),
  },
];

const SIGNED_PARAMETER =
  /[?&#;](?:[\w-]{0,20}(?:sig|signature|token|secret|otp|passcode|oobcode)|code|key|api_?key|auth|pwd|jwt|ticket)=([^&#]*)/gi;
const ONE_TIME_PATH =
  /\/(?:[a-z_-]{0,20}(?:reset|magic|verif|confirm|invit|activat|one-?time)[a-z_-]{0,20}|webhooks?\/\d{1,30})\/(?:[\w-]{1,12}\/)?([\w.=-]+)/gi;
const SECRET_SHARING =
  /^https?:\/\/(?:\w{1,20}\.)?(?:onetimesecret\.com\/secret|share\.1password\.com\/s|send\.bitwarden\.com|pwpush\.com\/p|privnote\.com|hooks\.slack\.com\/services)[/#]+(.*)/gi;

export const LINK_RULE: Rule = {
  kind: "link",
  what: "a one-time or pre-signed link",
  pattern: /https?:\/\/[^\s<>"'`)\]]+/gi,
  confirm([url]) {
    const has = (pattern: RegExp, minLength: number): boolean =>
      [...url.matchAll(pattern)].some(([, value]) => looksGenerated(value?.slice(0, 500), minLength));
    return (
      has(SIGNED_PARAMETER, 12) ||
      has(ONE_TIME_PATH, 16) ||
      has(SECRET_SHARING, 6) ||
      /[?&]X-(?:Amz|Goog)-Signature=\w/i.test(url)
    );
  },
};
