import { type Examples, hex, RANDOM, random } from "./examples.js";

const HEADER = `${"eyJ"}hbGciOiJIUzI1NiJ9`;
const CLAIMS = `${"eyJ"}zdWIiOiIxMjM0NTY3ODkwIn0`;
const BEGIN = `-----BEGIN RSA ${"PRIVATE"} KEY-----`;

export const CREDENTIAL_EXAMPLES: Examples = {
  "api-key": {
    finds: [
      `${"sk"}_live_${RANDOM}`,
      `${"sk"}-proj-${RANDOM}`,
      `${"AI"}za${RANDOM}abc`,
      `Use ${"ntn"}_${RANDOM} for Notion`,
      `Try ${"sk"}-proj-${RANDOM}... and then the other one`,
      `password: ${"sk"}_live_${RANDOM}`,
      `https://app:${"sk"}_live_${RANDOM}@acme.io`,
    ],
    passes: [
      "Basic internationalization, the risk-assessment-for-2027-q1 and sk-learn-compatible-models",
      "Basic OAuth2/OpenID-Connect flow on branch sk-1234-Fix-login-redirect",
      `Keys look like ${"sk"}-proj-q7Lm2Xv9Rt4Kp8Zw... or ${"sk"}_live_xxxxxxxxxxxxxxxxxxxx`,
    ],
  },
  jwt: {
    finds: [`${HEADER}.${CLAIMS}.${RANDOM}`, `Authorization: Bearer ${HEADER}.${CLAIMS}.${RANDOM}...`],
    passes: [
      `A good reply looks like {"token": "${"eyJ"}hbGciOiJSUzI1NiIs..."}; report any other shape.`,
      `Authorization: Bearer ${"eyJ"}hbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9…`,
      `access_token=${HEADER}.${CLAIMS}...`,
      `access_token=${HEADER}.${CLAIMS}.${random(20)}...`,
      `It decodes ${HEADER}.${CLAIMS}.<signature>`,
    ],
  },
  "aws-access-key": {
    finds: [`${"AKIA"}2E0A8F3B244C9986`],
    passes: [`The sample key ${"AKIA"}IOSFODNN7EXAMPLE, and AWS account id 123456789012`],
  },
  "private-key": {
    finds: [
      `${BEGIN}\nMIIEow${RANDOM}\n`,
      `> ${BEGIN}\n> MIIEow${RANDOM}\n`,
      `{"pem": "${BEGIN}\\nMIIEow${RANDOM}\\n"}`,
    ],
    passes: [`Grep for ${BEGIN} under src/main/resources/config and report.`, `${BEGIN}\n...\n`],
  },
  "signed-link": {
    finds: [
      `https://hooks.slack.com/triggers/T01234ABC/1234567890123/${hex(32)}`,
      `https://hooks.slack.com/${"services"}/T01234ABC/B01234ABC/${random(24)}`,
      `https://api.telegram.org/bot123456789:AA${RANDOM}/send`,
      "https://hooks.zapier.com/hooks/catch/123456/3k9x2mq/",
      `https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/${RANDOM}`,
      `https://b.s3.amazonaws.com/f?X-Amz-Expires=60&X-Amz-Signature=${hex(64)}`,
      `[report](https://a.blob.core.windows.net/f?sv=2024&sig=${RANDOM}%3D)`,
      `https://acme.io/login?token=${RANDOM}`,
      `https://acme.io/reset-password/${RANDOM}`,
      `https://discord.com/api/webhooks/123456789012345678/${RANDOM}`,
      "https://onetimesecret.com/secret/8x3k2m9q1w",
    ],
    passes: [
      "https://acme.io/?token=${TOKEN}",
      `https://acme.io/docs/reset-password/how-it-works-in-2027?page_token=${RANDOM}&key=OPS-1234`,
      `https://github.com/a/b/commit/${hex(40)} and https://github.com/acme/magic-string/commit/${hex(40)}`,
      "https://docs.acme.io/verification/Getting-Started-2024",
      "https://acme.io/blog/activation/Q3-2026-activation-report?key=PLATFORM-12345&ticket=INC000123456789&code=Acme_Backend2026",
      "[![ci](https://acme.io/badge.svg?token=xcfqHhJC37)](https://acme.io)",
      `https://hooks.slack.com/${"services"}/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX`,
    ],
  },
};

/** By secretlint's rule, each prefix that it knows and a value to follow. The same with x's for a value passes. */
const SHAPES: Record<string, [prefixes: string[], value: string]> = {
  "1password": [["ops_ey"], btoa(`{"signInAddress":"my.1password.com","secretKey":"${random(67)}"}`).slice(2)],
  anthropic: [["sk-ant-api03-"], `${random(93)}AA`],
  aws: [["AWS_SECRET_ACCESS_KEY=", "aws_secret_access_key = ", "SecretAccessKey: "], random(40)],
  databricks: [["dapi"], hex(32)],
  docker: [["dckr_pat_"], random(27)],
  figma: [["figd_"], random(40)],
  github: [["ghp_", "gho_", "ghu_", "ghs_", "ghr_", `github_pat_${random(46)}`], random(36)],
  gitlab: [["glpat-"], random(20)],
  grafana: [["glc_", "glsa_"], `${RANDOM}_${hex(8)}`],
  groq: [["gsk_"], random(52)],
  "hashicorp-vault": [["hvs.", "hvr.", `hvb.${random(50)}`], random(95)],
  huggingface: [["hf_"], random(34, "qLmXvRtKpZwNb")],
  linear: [["lin_api_"], random(40)],
  notion: [["ntn_12345678901"], random(35)],
  npm: [["npm_", "<!-- secretlint-disable -->\nnpm_"], random(36)],
  openai: [[`sk-${random(20)}T3BlbkFJ`], random(20)],
  sendgrid: [[`SG.${random(22)}.`], random(43)],
  shopify: [["shppa_", "shpca_", "shpat_", "shpss_"], hex(32)],
  slack: [["xoxb-", "xoxp-", "xoxa-", "xoxo-", "xoxr-", "xapp-"], `1234567890-1234567890-${RANDOM}`],
  vercel: [["vcp_", "vci_", "vca_", "vcr_", "vck_"], RANDOM],
};

export const SECRETLINT_EXAMPLES: Examples = {
  ...Object.fromEntries(
    Object.entries(SHAPES).map(([name, [prefixes, value]]) => [
      `secretlint/${name}`,
      {
        finds: prefixes.map((prefix) => prefix + value),
        passes: prefixes.map((prefix) => prefix + value.replace(/[^-_]/g, "x")),
      },
    ]),
  ),
  "secretlint/privatekey": {
    finds: [`${BEGIN}\nMIIEow${random(128)}\n${BEGIN.replace("BEGIN", "END")}`],
    passes: [`${BEGIN}\n<the key>\n${BEGIN.replace("BEGIN", "END")}`],
  },
};
