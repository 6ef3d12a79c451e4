// Secrets of no known shape, guessed from a word before them. `allow: [example-secret]` waives these.
import { before, ending, type Family, type Verdict } from "./rule.js";
import { isCutOff, looksGenerated, looksLikePassword } from "./values.js";

const PASSWORD_WORD =
  /pass(?:w(?:or)?d|wort|phrase|code|e(?<=mot de passe)|(?<=(?<!first|second|final)_pass))|pwd|identified by(?= ')|contraseña|\bsenha|パスワード|密码/;
const KEY_WORD = /key|secret|token|bearer|basic|authorization/;
/** The words before "key" that make it a secret one, and not a cache's or a table's. */
const SECRET_KEY =
  /(?:api|access|secret|private|signing|account|auth|app|license|encryption|master|subscription|routing|integration)[ _-]?$/i;
/** The words before "key" or "token" that make it no secret. */
export const NO_SECRET =
  /(?:cache|primary|foreign|partition|sort|public(?:[ _-]?key)?|publishable|project|issue|idempotency|object|s3|sheet|flag|gpg|kms|page|next|continuation|pagination|cursor)[ _-]?$/i;
const GPG_KEY_ID = /^(?:[\dA-F]{16}|[\dA-F]{40})$/;
/** As in API_KEY_PROD. Other endings, such as _ID or _NAME, are about a secret and not one. */
export const VARIANT = /(?:[_-]?(?:prod(?:uction)?|stag(?:e|ing)|dev|test|live|base|value|old|new|v?\d))?/;
/** What gives a word its value: ":", "=", " is" or " for staging:". */
const SIGN =
  /(?: (?:for|of|to|on)(?: [\w'-]{1,30}){1,5}| \([\w -]{1,20}\)|: string)?(?:[ \t]{0,40}(?::=|=>|[:=：])| (?:is(?: now| still| set to)?:?|was|set to|[-–—])(?= |(?<=:)\n))/;
/** From the end of a word to the end of its value. */
const VALUE = new RegExp(
  `${VARIANT.source}["'\`*\\]]{0,3}(?:(?<sign>${SIGN.source})|(?=[ \\t]))(?<gap>[\\s"'\`*|“‘]{0,40})(?<run>(?:[^\\s"'\`”’\\]、。，]|['\\]](?=\\w)){6,500})`,
  "iy",
);
/** The scheme of an Authorization header, as in "Token …". */
const SCHEME = /["']?: {0,4}["']?[A-Za-z-]{2,12}(?= )/y;
/** A call, an index or a property: `hash.sha256(seed)`, `uuid4()`, `form.password2`. */
const CODE =
  /^[})]+[.;,]|^(?:[A-Za-z_$][\w$]*(?:\??\.|::|->))+(?:[\w$]+[([]|\w*(?:[Pp]ass|[Ss]ecret|[Tt]oken|[Kk]ey)\w*$)|^(?:[a-z_]+(?:\d{1,3}[a-z_]*)?|[A-Z]+|[A-Z][a-z]+\d{0,3}(?=[A-Z]))(?:[A-Z][a-z]+\d{0,3})*[A-Z]*[([]/;

/** In a query, a connection string or a URL, the next part is not the value's. */
const PAIR_END = /[;&](?=\w+=|[$%{]\{)|\}[@:/]/;
/** After a bare "=", a semicolon also ends a plain word, as in "Pwd=secret;Encrypt". */
const SETTING_END = new RegExp(`${PAIR_END.source}|;(?<=^[A-Za-z]+;)`);
const PUNCTUATION = /[.,;:)}*…]{1,8}$/;
/** In a sentence, the "!" of "the password is expired!" is no symbol of a password. */
const SENTENCE_END = /[.,;:)}*…]{1,8}$|(?<=^[A-Za-z-]{1,30})[!?]{1,3}$/;

interface Labelled {
  value: string;
  span: Verdict;
  /** Whether a sign, quotes or a table's bar set the value apart from the sentence. */
  isGiven: boolean;
  following: string;
}

/** The value that follows a word ending at `offset`, unless it is code. */
function valueAt(text: string, offset: number): Labelled | undefined {
  VALUE.lastIndex = offset;
  const { sign, gap = "", run } = VALUE.exec(text)?.groups ?? {};
  if (!run) return undefined;
  const isQuoted = /["'“‘]$/.test(gap);
  if (!isQuoted && CODE.test(run)) return undefined;
  const end = sign === "=" && !isQuoted ? SETTING_END : PAIR_END;
  const isSentence = !isQuoted && !/[:=：]/.test(sign ?? "");
  const value = (run.split(end, 1)[0] as string).replace(isSentence ? SENTENCE_END : PUNCTUATION, "");
  const start = VALUE.lastIndex - run.length;
  const span = { start, end: start + value.length };
  return { value, span, isGiven: Boolean(sign) || isQuoted, following: text.slice(span.end, span.end + 3) };
}

function passwordAfter(match: RegExpExecArray): Verdict {
  const found = valueAt(match.input, match.index + match[0].length);
  if (!found || !looksLikePassword(found.value)) return false;
  // In a plain sentence the next word may be just that, as in "password Policy2027" or "password resets/2FA".
  const isGiven = found.isGiven || /(?:\b(?:with|using|and)(?: the)? |--)$/i.test(before(match, 12));
  // What follows the colon of `${PASSWORD:-dev}` is a default or a message.
  const isDefault = /\$\{\w*$/.test(before(match, 40));
  const isJumble = found.value
    .split(/[-_/<>]/)
    .some((part) => looksGenerated(part, 8) && !/^[A-Z]?[a-z]+\d+$/.test(part));
  return ((isGiven && !isDefault) || isJumble) && found.span;
}

function keyAfter(match: RegExpExecArray): Verdict {
  const { 0: word, input, index } = match;
  SCHEME.lastIndex = index + word.length;
  const hasScheme = /^authorization$/i.test(word) && SCHEME.test(input);
  const found = valueAt(input, hasScheme ? SCHEME.lastIndex : index + word.length);
  if (!found || !looksGenerated(found.value) || isCutOff(found.value, found.following)) return false;
  const prefix = before(match, 16);
  if (NO_SECRET.test(prefix) || word === "basic") return false;
  if (!/^key$/i.test(word)) return found.span;
  if (/signing.$/i.test(prefix) && GPG_KEY_ID.test(found.value)) return false;
  return (SECRET_KEY.test(prefix) || (word === "KEY" && prefix.endsWith("_"))) && found.span;
}

/** By option, the commands that take a password after it. curl's quoted headers and data often hold ; or |. */
const PASSWORD_OPTIONS: Record<string, RegExp> = {
  u: /\bcurl\b[^\n]*$/,
  p: /\b(?:mysql|mariadb|sshpass)[^\n|;]*$/,
  "p ": /\bsshpass\b[^\n|;]*$/,
  "a ": /\bredis-cli\b[^\n|;]*$/,
};

export const GUESSES: Family = {
  cue: /pass|pwd|identified by|contraseña|senha|パスワード|密码|key|secret|token|bearer|basic|authorization|curl|mysql|mariadb|redis-cli/i,
  rules: [
    {
      id: "password",
      kind: "example-secret",
      what: "what looks like a password",
      pattern: new RegExp(PASSWORD_WORD, "gi"),
      confirm: passwordAfter,
    },
    {
      id: "labelled-key",
      kind: "example-secret",
      what: "what looks like a key or token",
      pattern: new RegExp(KEY_WORD, "gi"),
      confirm: keyAfter,
    },
    {
      id: "command-password",
      kind: "example-secret",
      what: "what looks like a password in a command",
      pattern: /-(?<=\s-)(?:(?:u|-user)[ =]["']?[^\s:]{1,100}:|(?<option>p ?|a )["']?)(?<value>[^\s"'`]{6,})/g,
      confirm(match) {
        const { option = "u", value = "" } = match.groups ?? {};
        // A line may be continued with a backslash.
        const command = before(match, 200).replaceAll("\\\n", " ");
        // Not the ports of a container named mysql.
        const isPassword = looksLikePassword(value) && !/^\d+:\d+$/.test(value);
        return Boolean(PASSWORD_OPTIONS[option]?.test(command)) && isPassword && ending(match, value);
      },
    },
  ],
};
