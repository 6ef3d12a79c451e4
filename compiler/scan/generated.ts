// Tells a value that was generated from one that names, describes or stands in for a secret.

const PLACEHOLDER =
  /[$%]\{|\{\{|^[<{[(*]|^\$\(|^[$%](?:[A-Z_][A-Z\d_]*|[A-Za-z_]+)(?![A-Za-z\d_])|[xX]{6}|\*{3}|\.{3}|…|[Yy][Oo][Uu][Rr][-_]/;
const STAND_IN = /placeholder|redacted|changeme/i;
/** The name of a variable, a path or an address, which says where a secret is and not what it is. */
const REFERENCE = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^(?:process|env|secrets?|vault|config)[.:/]|^[~.]*\/|^\w+:\/\/|^arn:/;
const LOWER_WORD = /^(?:[a-z]+\d{0,2}|\d{1,4})$/;
/** Such as "OAuth2", "StripeKey2", "Q3" or "2026". */
const WORD = /^(?:[a-z]+|[A-Z]*(?:[A-Z][a-z]{2,}){0,6}[A-Z]*)\d{0,8}$/;
/** Such as "k8s" or "4o", which are words only among others. */
const SHORTHAND = /^[a-z\d]{1,6}$/;
/** What people write next to "password" or "token" that is no secret: algorithms, dates, tickets, addresses. */
const HARMLESS =
  /^(?:argon2|1password|2fa\b|base(?:32|64)|pbkdf2|sha-?\d|md5|aes-?\d|utf-?8|oauth2|\d{4}-\d\d-\d\d|0x[\da-f]{40}$|[^@]+@[\w-]+\.[a-z]{2})/i;
const LOGIN =
  /(?<user>[^\s/:@]{0,100}):(?<password>[^\s/:@]{1,200})@(?<loopback>(?:localhost|127\.0\.0\.1)(?![\w.-]))?/;
const STAND_IN_PASSWORD = /^(?:my)?(?:pass(?:word)?|pwd|token|secret|(?:api_?)?key)\]*$/i;
const TICKET = /^[A-Z]{2,10}\d+$/;
const JUDGED_LENGTH = 200;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || STAND_IN.test(value);
}

/** Whether a URL's password is no secret, as in "app:<password>@db" or a container's "guest:guest@localhost". */
export function isStandInLogin(url: string): boolean {
  const { user, password, loopback } = LOGIN.exec(url)?.groups ?? {};
  if (!password) return false;
  const isDefault = loopback !== undefined && password === user;
  return isDefault || isPlaceholder(password) || REFERENCE.test(password) || STAND_IN_PASSWORD.test(password);
}

function looksSecret(value: string, minLength: number): boolean {
  if (value.length < minLength) return false;
  const varied =
    (/\d/.test(value) && /[a-z]/i.test(value)) || (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 5;
  return varied && !isPlaceholder(value) && !REFERENCE.test(value) && !HARMLESS.test(value);
}

function isWord(part: string, shape: RegExp): boolean {
  return part.length <= 40 && shape.test(part);
}

/** For a key or a token. Words joined by punctuation, such as "billing-api-key-v2", are not one. */
export function looksGenerated(whole = "", minLength = 16): boolean {
  const value = whole.slice(0, JUDGED_LENGTH);
  if (TICKET.test(value) || !looksSecret(value, minLength)) return false;
  const parts = value.split(/[-_./:]/);
  const others = parts.filter((part) => !isWord(part, WORD));
  const isName = others.length < parts.length / 2 && others.every((part) => SHORTHAND.test(part));
  return parts.length === 1 || !isName;
}

/** People make passwords of capitalised words and numbers, so only lower-case words pass. */
export function looksLikePassword(whole = ""): boolean {
  const value = whole.slice(0, JUDGED_LENGTH);
  if (!looksSecret(value, 8)) return false;
  const parts = value.split(/[-_./]/);
  return parts.length === 1 || !parts.every((part) => isWord(part, LOWER_WORD));
}
