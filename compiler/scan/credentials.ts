// Known shapes that secretlint leaves out. Nothing switches these off, so each asks for a value that looks generated.
import { after, type Family } from "./rule.js";
import { isCutOff, isPlaceholder, looksGenerated } from "./values.js";

const KEY_PREFIX =
  /sk-|[sr]k_(?:live|test)_|whsec_|AIza|ya29\.|GOCSPX-|xai-|pypi-|ntn_|dop_v1_|ATATT3|sntry[su]_|sb_secret_|pat-(?:na|eu)\d-|AGE-SECRET-KEY-|gh[pousr]_/;

export const CREDENTIALS: Family = {
  cue: new RegExp(`${KEY_PREFIX.source}|eyJ|A[KS]IA|PRIVATE KEY`),
  rules: [
    {
      id: "api-key",
      kind: "credential",
      what: "an API key or token",
      pattern: new RegExp(`\\b(?:${KEY_PREFIX.source})(?:[\\w-]|\\.(?=[\\w-])){16,}`, "g"),
      confirm: (match) => looksGenerated(match[0]) && !isCutOff(match[0], after(match, 3)),
    },
    {
      id: "jwt",
      kind: "credential",
      what: "a signed JSON web token",
      pattern: /\beyJ(?<!-eyJ)[\w-]{8,}\.eyJ[\w-]+\.(?<signature>[\w-]{16,})/g,
      confirm: (match) => !isPlaceholder(match.groups?.signature ?? "") && !isCutOff(match[0], after(match, 3)),
    },
    {
      id: "aws-access-key",
      kind: "credential",
      what: "an AWS access key",
      // secretlint finds these only together with account ids, which are no secret.
      pattern: /\bA[KS]IA[A-Z\d]{16}\b/g,
      confirm: ([value]) => !value.endsWith("EXAMPLE") && !isPlaceholder(value),
    },
    {
      id: "private-key",
      kind: "credential",
      what: "a private key",
      pattern:
        /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s>]|\\[nr]){1,20}(?:[\w+/=:,-]{4,}(?:[\s>]|\\[nr]){0,20})+/g,
      confirm: ([value]) => (value.match(/[\w+/]{20,}/g) ?? []).some((run) => looksGenerated(run.replaceAll("/", "+"))),
    },
  ],
};
