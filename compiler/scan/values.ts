// Tells a secret from a value that names, describes or stands in for one.

const PLACEHOLDER =
  /[$%]\{|\{\{|^[<{[(*]|^\$\(|^[$%](?:[A-Z_][A-Z\d_]*|[A-Za-z_]+)(?![A-Za-z\d_])|[xX]{6}|\*{3}|\.{3}|…|[Yy][Oo][Uu][Rr][-_]/;
const STAND_IN = /placeholder|redacted|change[-_]?me|replace[-_]?me/i;
/** The name of a variable, a path, a channel or an address, which says where a secret is and not what it is. */
const REFERENCE =
  /^(?![A-Z]+_\d{4}$)[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^(?:process|env|secrets?|vault|config)[.:/]\D|^[#@][a-z-]+$|^[~.]*\/|^[\w+]+:\/\/|^arn:|^[^@]+@[\w.-]+\.[a-z]{2,}$/;
/** What people write beside "password" or "token" to describe it: algorithms, lengths, dates, tickets, wallets. */
const DESCRIPTION =
  /^(?:(?:argon2(?:id?|d)?|1password|2fa|base(?:32|64)(?:url)?|pbkdf2|sha-?\d{1,3}|md5|aes-?\d{3}|utf-?8|oauth2?|auth0)(?![a-z\d!@#$%])|(?:min-|max-)?\d{1,4}(?:-\d{1,4})?\+?-?(?:char|character|digit|bit|byte|letter|word|day|hour|minute)s?\b|\d{4}-\d\d-\d\d|0x[\da-f]{40}$)/i;
/** Such as "billing", "OAuth2", "StripeKey2", "2FA", "Q3" or "2026". */
const WORD = /^(?:\d[A-Z]{1,2}|[a-z]+(?:[A-Z][a-z]{2,}){0,6}|[A-Z]*(?:[A-Z][a-z]{2,}){0,6}[A-Z]*)\d{0,12}$/;
/** Such as "k8s" or "4o", which are words only among others. */
const SHORTHAND = /^[a-z\d]{1,6}$/;
const TICKET = /^[A-Z]{2,10}\d+$/;
const JUDGED_LENGTH = 200;
/** With an ellipsis after it, a key this long may still be whole. */
const WHOLE_KEY_LENGTH = 32;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || STAND_IN.test(value);
}

/** Whether a value is written in place of a secret. */
export function standsIn(value: string): boolean {
  return isPlaceholder(value) || REFERENCE.test(value);
}

/** Whether only the start of a key is shown. The secret of a JSON web token is its third part. */
export function isCutOff(value: string, following: string): boolean {
  const secret = value.startsWith("eyJ") ? (value.split(".")[2] ?? "") : value;
  return secret.length < WHOLE_KEY_LENGTH && /^(?:\.{3}|…)/.test(following);
}

/** Words joined by punctuation, such as "billing-api-key-v2" or "projects/44/secrets/db". */
function isName(value: string): boolean {
  const parts = value.split(/[-_./:]/);
  const others = parts.filter((part) => part.length > 40 || !WORD.test(part));
  return parts.length > 1 && others.length < parts.length / 2 && others.every((part) => SHORTHAND.test(part));
}

/** For a key or a token: a jumble of letters and digits, or of capitals and small letters. */
export function looksGenerated(whole = "", minLength = 16): boolean {
  if (whole.length < minLength) return false;
  const value = whole.slice(0, JUDGED_LENGTH);
  const isJumble =
    (/\d/.test(value) && /[a-z]/i.test(value)) || (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 5;
  return isJumble && !TICKET.test(value) && !standsIn(value) && !DESCRIPTION.test(value) && !isName(value);
}

/** People make passwords of words too, so a digit, a symbol or a phrase of four joined words is enough. */
export function looksLikePassword(whole = ""): boolean {
  const value = whole.slice(0, JUDGED_LENGTH);
  if (value.length < 6 || standsIn(value) || DESCRIPTION.test(value)) return false;
  const namesOne = /\/\d?[a-z]|[-_.](?:pass(?:word)?|pwd?|secret|key)(?:[-_.]v?\d)?$/i.test(value) && isName(value);
  // Chinese and Japanese put no blank between words, so a sentence with a number in it would count.
  const isProse = /[\u3000-\u9fff]/.test(value);
  const isChosen = /\d|[!#$%&*+?@^~][A-Za-z]|[A-Za-z][!#$%&@^~]|^[a-z]{4,}(?:-[a-z]{4,}){3}/.test(value);
  return !namesOne && !isProse && (isChosen || looksGenerated(value, 8));
}
