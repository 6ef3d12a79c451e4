import { ending, type Family } from "./rule.js";
import { looksGenerated, standsIn } from "./values.js";

const SIGNED_PARAMETER =
  /[?&#;](?:(?![\w-]{0,20}(?:page|next|continuation|publickey)[_-]?token)[\w-]{0,20}(?:sig|signature|token|secret|otp|passcode|oobcode)|code|key|api_?key|auth|pwd|jwt|ticket)=([^&#]*)/gi;
const ONE_TIME_PATH =
  /\/(?:[a-z_-]{0,20}(?:reset|magic|verif|confirm|invit|activat|one-?time)[a-z_-]{0,20}|webhooks?\/\d{1,30})\/(?!(?:commits?|blob|tree|compare|raw)\/)(?:[\w-]{1,12}\/)?([\w.=-]+)/gi;
/** Services whose addresses are the secret. */
const SECRET_ADDRESS =
  /^https?:\/\/(?:[\w-]{1,40}\.)?(?:onetimesecret\.com\/secret|share\.1password\.com\/s|send\.bitwarden\.com|pwpush\.com\/p|privnote\.com|hooks\.slack\.com\/(?:services|triggers|workflows)|hooks\.zapier\.com\/hooks\/catch\/\d+|webhook\.office\.com\/webhookb2\/[^/]+|api\.telegram\.org\/bot\d+)[/#:]+(.*)/gi;
const STAND_IN_PASSWORD = /^(?:my)?(?:pass(?:word)?|pwd|token|secret|(?:api_?)?key|x-oauth-basic)\]*$/i;
const LOOPBACK = /^@(?:localhost|127\.0\.0\.1)(?![\w.-])/;

function holds(url: string, pattern: RegExp, minLength: number): boolean {
  return url.search(pattern) >= 0 && [...url.matchAll(pattern)].some(([, value]) => looksGenerated(value, minLength));
}

export const LINKS: Family = {
  cue: /:\/\//,
  rules: [
    {
      id: "signed-link",
      kind: "link",
      what: "a one-time or pre-signed link",
      pattern: /https?:\/\/[^\s<>"'`)\]]+/gi,
      confirm: ([url]) =>
        holds(url, SIGNED_PARAMETER, 12) ||
        holds(url, ONE_TIME_PATH, 16) ||
        holds(url, SECRET_ADDRESS, 6) ||
        /[?&]X-(?:Amz|Goog)-Signature=\w/i.test(url),
    },
    {
      id: "url-login",
      kind: "example-secret",
      what: "what looks like a login in a URL",
      // The colon of `${USER:-app}` starts no password, and nor does that of a port before a query.
      pattern:
        /:\/\/(?<user>\$\{[^\s/}]{1,100}\}|(?!\$\{[^\s/}]{1,100}\}[:@])[^\s/:?#]{0,256})(?::(?!\d{1,5}\?\w+=)(?<password>[^\s/]*))?(?=@)/g,
      confirm(match) {
        const { user = "", password = "" } = match.groups ?? {};
        const end = match.index + match[0].length;
        // A container's default, as in "guest:guest@localhost".
        const isDefault = password === user && LOOPBACK.test(match.input.slice(end, end + 12));
        const isPassword = password && !isDefault && !standsIn(password) && !STAND_IN_PASSWORD.test(password);
        if (/^[\w-]+$/.test(user) && looksGenerated(user, 20)) return { start: match.index + 3, end };
        return Boolean(isPassword) && ending(match, password);
      },
    },
  ],
};
