// Tells a value that was generated from one that names, describes or stands in for a secret.

const PLACEHOLDER =
  /[$%]\{|\{\{|^[<{[(*]|^\$\(|^[$%](?:[A-Z_][A-Z\d_]*|[A-Za-z_]+)(?![A-Za-z\d_])|[xX]{6}|\*{3}|\.{3}|…|[Yy][Oo][Uu][Rr][-_]/;
const STAND_IN = /placeholder|redacted|changeme/i;
/** The name of a variable, a path or an address, which says where a secret is and not what it is. */
const REFERENCE = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^(?:process|env|secrets?|vault|config)[.:/]|^[~.]*\/|^\w+:\/\/|^arn:/;
const LOWER_WORD = /^(?:[a-z]+\d{0,2}|\d{1,4})$/;
/** Such as "OAuth2", "StripeKey2", "Q3" or "2026". */
const WORD = /^(?:[a-z]+|[A-Z]*(?:[A-Z][a-z]{2,}){0,6}[A-Z]*)\d{0,6}$/;
/** What people write next to "password" or "token" that is no secret: algorithms, dates, tickets, addresses. */
const HARMLESS =
  /^(?:argon2|base(?:32|64)|pbkdf2|sha-?\d|md5|aes-?\d|utf-?8|oauth2|\d{4}-\d\d-\d\d|0x[\da-f]{40}$|[^@]+@[\w-]+\.[a-z]{2})/i;
/** As in "postgres://user:password@localhost". */
export const STAND_IN_LOGIN = /:(?:pass(?:word)?|pwd|token|secret|(?:api_?)?key)\]*@/i;
const TICKET = /^[A-Z]{2,10}\d+$/;
const JUDGED_LENGTH = 200;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || STAND_IN.test(value);
}

export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}

function looksSecret(value: string, minLength: number, word: RegExp): boolean {
  if (value.length < minLength) return false;
  const varied =
    (/\d/.test(value) && /[a-z]/i.test(value)) || (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 5;
  if (!varied || isPlaceholder(value) || isReference(value) || HARMLESS.test(value)) return false;
  const parts = value.split(/[-_./]/);
  return parts.length === 1 || !parts.every((part) => part.length <= 40 && word.test(part));
}

/** For a key or a token. Words joined by punctuation, such as "billing-api-key-v2", are not one. */
export function looksGenerated(value = "", minLength = 16): boolean {
  return !TICKET.test(value) && looksSecret(value.slice(0, JUDGED_LENGTH), minLength, WORD);
}

/** People make passwords of capitalised words and numbers, so only lower-case words pass. */
export function looksLikePassword(value = ""): boolean {
  return looksSecret(value.slice(0, JUDGED_LENGTH), 8, LOWER_WORD);
}
