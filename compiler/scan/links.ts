import { looksGenerated } from "./generated.js";
import type { Rule } from "./rule.js";

const SIGNED_PARAMETER =
  /[?&#;](?:[\w-]{0,20}(?:sig|signature|token|secret|otp|passcode|oobcode)|code|key|api_?key|auth|pwd|jwt|ticket)=([^&#]*)/gi;
const ONE_TIME_PATH =
  /\/(?:[a-z_-]{0,20}(?:reset|magic|verif|confirm|invit|activat|one-?time)[a-z_-]{0,20}|webhooks?\/\d{1,30})\/(?!(?:commits?|blob|tree|compare|raw)\/)(?:[\w-]{1,12}\/)?([\w.=-]+)/gi;
/** Services whose addresses are the secret. */
const SECRET_ADDRESS =
  /^https?:\/\/(?:[\w-]{1,40}\.)?(?:onetimesecret\.com\/secret|share\.1password\.com\/s|send\.bitwarden\.com|pwpush\.com\/p|privnote\.com|hooks\.slack\.com\/(?:services|triggers|workflows)|hooks\.zapier\.com\/hooks\/catch\/\d+|webhook\.office\.com\/webhookb2\/[^/]+|api\.telegram\.org\/bot\d+)[/#:]+(.*)/gi;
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
