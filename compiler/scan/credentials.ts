// What secretlint's preset leaves out. No one can switch these off, so each asks for a value that looks generated.
import { isPlaceholder, isStandInLogin, looksGenerated, looksLikePassword } from "./generated.js";
import { before, type Rule } from "./rule.js";

/** By option, the commands that take a password after it. curl's quoted headers and data often hold ; or |. */
const PASSWORD_OPTIONS: Record<string, RegExp> = {
  u: /\bcurl\b[^\n]*$/,
  p: /\b(?:mysql|mariadb|sshpass)[^\n|;]*$/,
  "p ": /\bsshpass\b[^\n|;]*$/,
  "a ": /\bredis-cli\b[^\n|;]*$/,
};

export const CREDENTIAL_RULES: Rule[] = [
  {
    kind: "credential",
    what: "an API key or token",
    pattern:
      /\b(?:sk-|[sr]k_(?:live|test)_|whsec_|AIza|ya29\.|GOCSPX-|xai-|pypi-|ntn_|dop_v1_|ATATT3|sntry[su]_|sb_secret_|pat-(?:na|eu)\d-|AGE-SECRET-KEY-|gh[pousr]_|eyJ(?<!-eyJ)[\w-]{8,2000}\.eyJ)[\w.-]{16,}(?<!\.)/g,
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
    pattern:
      /\b(?:(?:[Bb]earer|Basic) {1,4}|[Aa]uthorization["']?: {0,4}["']?(?:[A-Za-z-]{2,12} )?)(?<value>[\w+/=.~-]{16,})(?<!\.)/g,
    confirm: ({ groups }) => looksGenerated(groups?.value),
  },
  {
    kind: "credential",
    what: "a login with its password",
    pattern: /:\/\/[^\s/:@]{0,100}:(?<value>[^\s/@]{1,200})(?=@)/g,
    confirm: ({ 0: login, index, input }) => !isStandInLogin(input.slice(index, index + login.length + 12)),
  },
  {
    kind: "credential",
    what: "a login with its password",
    pattern: /-(?<=\s-)(?:(?:u|-user)[ =]["']?[^\s:]{1,100}:|(?<option>p ?|a )["']?)(?<value>[^\s"'`]{8,})/g,
    confirm(match) {
      const { option = "u", value } = match.groups ?? {};
      // A line may be continued with a backslash.
      const command = before(match, 200).replaceAll("\\\n", " ");
      return Boolean(PASSWORD_OPTIONS[option]?.test(command)) && looksLikePassword(value);
    },
  },
];
