// secretlint's rules, called through the interface that it publishes for rules. Its engine is not used, because that
// keeps a profile of every call for the life of the process, and obeys a "secretlint-disable" in the text.
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { type Finding, onDemand } from "./rule.js";
import { isPlaceholder, looksGenerated } from "./values.js";

export const RULE_PREFIX = "@secretlint/secretlint-rule-";

/** By rule, what a text must hold for it to find anything. A test keeps this in step with the preset. */
export const CUES: Record<string, RegExp> = {
  "1password": /ops_ey/,
  anthropic: /sk-ant-/,
  aws: /(?:ACCESS|[Aa]ccess)_?(?:KEY|[Kk]ey)/,
  databricks: /dapi[\dA-Fa-f]/,
  docker: /dckr_pat_/,
  figma: /figd_/,
  github: /gh[pousr]_|github_pat_/,
  gitlab: /glpat-/,
  grafana: /glc_|glsa_/,
  groq: /gsk_/,
  "hashicorp-vault": /hv[sbr]\./,
  huggingface: /hf_/,
  linear: /lin_api_/,
  notion: /ntn_/,
  npm: /npm_\w{36}/,
  openai: /T3BlbkFJ/,
  privatekey: /PRIVATE KEY/,
  sendgrid: /SG\./,
  shopify: /shp(?:pa|ca|at|ss)_/,
  // Its webhooks are signed links.
  slack: /xox[bpaor]-|xapp-/,
  vercel: /vc[piark]_/,
};

export const SECRETLINT_CUE = new RegExp(
  Object.values(CUES)
    .map(({ source }) => source)
    .join("|"),
);

const preset = onDemand(() => import("@secretlint/secretlint-rule-preset-recommend"));

/** Only ranges and rule names are kept: secretlint's messages can quote the secret. */
export async function findKnownSecrets(content: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  // The rules in CUES read no more of a source than this.
  const source = { content, filePath: "prompt.txt", ext: ".txt", contentType: "text" } as SecretLintSourceCode;
  for (const creator of (await preset()).rules) {
    const name = creator.meta.id.slice(RULE_PREFIX.length);
    if (!CUES[name]?.test(content)) continue;
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (messageId) => ({ messageId: String(messageId), message: "", data: undefined }),
      ignore() {},
      report({ range: [start, reported] }) {
        // Some rules give a range that stops short of the value's end.
        const end = reported + (/^[\w+/=-]*/.exec(content.slice(reported, reported + 200))?.[0].length ?? 0);
        const value = content.slice(start, reported);
        // Slack's rule takes any words after the prefix, as in "xoxb-bot-token".
        if (isPlaceholder(value) || (name === "slack" && !looksGenerated(value))) return;
        findings.push({ rule: `secretlint/${name}`, kind: "credential", what: "a credential", start, end });
      },
    };
    await creator.create(context, {}).file?.(source);
  }
  return findings;
}
