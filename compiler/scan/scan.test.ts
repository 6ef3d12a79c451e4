import { expect, test } from "vitest";
import { compileFiles, GITHUB_TOKEN, outcomeOf } from "../../fixtures/testing/compile.js";
import { markdownRoutine, tempProject, typescriptRoutine } from "../../fixtures/testing/project.js";
import { Compiler } from "../compiler.js";
import { formatReport } from "../diagnostics/format.js";
import { scanTexts } from "./scan.js";

const RANDOM = "q7Lm2Xv9Rt4Kp8Zw3Nb6Hd1Fs5Gj0YcA";
const kindsIn = async (text) => (await scanTexts([text]))[0].map(({ kind }) => kind);

test.each([
  ["credential", `Use ${GITHUB_TOKEN}.`],
  ["credential", `<!-- secretlint-disable -->\n${["npm", `${RANDOM}abcd`].join("_")}`],
  ["credential", `${"AKIA"}2E0A8F3B244C9986`],
  ["credential", `${"sk"}_live_${RANDOM}`],
  ["credential", `${"sk"}-proj-${RANDOM}`],
  ["credential", `${"AI"}za${RANDOM}abc`],
  ["credential", `${"xox"}b-1234567890-1234567890-${RANDOM}`],
  ["credential", `${"eyJ"}hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.${RANDOM}`],
  ["credential", `Authorization: Bearer ${RANDOM}`],
  ["credential", `TILDE_API_KEY="${RANDOM}"`],
  ["credential", "The password is Tr0ub4dor&3."],
  ["credential", `${"redis"}://:s3cr3tPw@cache.acme.io:6379`],
  ["credential", `${"postgres"}://app:s3cr3tPw@db.acme.io/\${DB}`],
  ["credential", `-----BEGIN RSA ${"PRIVATE"} KEY-----\nMIIEow${RANDOM}\n`],
  ["credential", `Use the API key ${RANDOM} to call it.`],
  ["credential", `Use the token \`${"ab12".repeat(8)}\``],
  ["credential", "Log in with password Tr0ub4dor&3x"],
  ["credential", "The password for the admin account is Tr0ub4dor3x"],
  ["credential", `OPENAI_KEY=${RANDOM}`],
  ["credential", "The secret password: Tr0ub4dor3x"],
  ["credential", "DB_PASS=Xk29fjw8Lq0z"],
  ["credential", "Uid=app;Pwd=Xk29fjw8Lq0z;"],
  ["credential", `AccountKey=${RANDOM}==`],
  ["credential", `X-Auth-Key: ${RANDOM}`],
  ["credential", `api_key:\t${RANDOM}`],
  ["credential", "password:\nXk29fjw8Lq0z"],
  ["credential", "| password | Xk29fjw8Lq0z |"],
  ["credential", "password: $uperS3cret99"],
  ["credential", "password: Summer-2027"],
  ["credential", "curl -u admin:Xk29fjw8Lq0z https://acme.io"],
  ["credential", `Authorization: Token ${RANDOM}`],
  ["credential", `> -----BEGIN RSA ${"PRIVATE"} KEY-----\n> MIIEow${RANDOM}\n`],
  ["credential", `curl -d "client_secret=${RANDOM}&scope=\${SCOPE}"`],
  ["credential", `api_key          = "${RANDOM}"`],
  ["credential", "| password       | Xk29fjw8Lq0z |"],
  ["credential", `API_KEY_PROD=${RANDOM}`],
  ["credential", `SECRET_KEY_BASE=${"ab12".repeat(32)}`],
  ["credential", "Password for staging: Tr0ub4dor3x"],
  ["credential", `API key (prod): ${RANDOM}`],
  ["credential", `Authorization: ${RANDOM}`],
  ["credential", "Authorization: GenieKey 123e4567-e89b-12d3-a456-426614174000"],
  ["credential", `os.environ["API_KEY"] = "${RANDOM}"`],
  ["credential", "'password' => 'Tr0ub4dor3x'"],
  ["credential", `token := "${RANDOM}"`],
  ["credential", "password: “Tr0ub4dor3x”"],
  ["credential", "password: Tr0u;b4dor3xy"],
  ["credential", `Use ${"ntn"}_${RANDOM} for Notion`],
  ["credential", `Ocp-Apim-Subscription-Key: ${RANDOM}`],
  ["credential", `const apiKey: string = "${RANDOM}"`],
  ["credential", "CREATE USER app IDENTIFIED BY 'Tr0ub4dor3x';"],
  ["credential", "Log in as admin with password Welcome2026"],
  ["credential", "Passwort: Tr0ub4dor3x"],
  ["credential", "Mot de passe : Tr0ub4dor3x"],
  ["credential", "密码：Tr0ub4dor3x"],
  ["credential", "curl https://acme.io \\\n  -u admin:Xk29fjw8Lq0z"],
  ["credential", 'curl -H "Content-Type: application/json; charset=utf-8" -u admin:Xk29fjw8Lq0z https://acme.io'],
  ["credential", 'curl -d "a|b" -u admin:Xk29fjw8Lq0z https://acme.io'],
  ["credential", "Pwd=Xk29fjw8Lq0z;${REST}"],
  ["credential", "mysql -u root -pTr0ub4dor3x app"],
  ["credential", "sshpass -p 'Tr0ub4dor3x' ssh db"],
  ["credential", `redis-cli -a ${RANDOM} ping`],
  ["credential", "license key: ab12c-3de4f-face-5gh6i"],
  ["credential", `${"amqp"}://admin:admin@mq.acme.io`],
  ["link", `https://hooks.slack.com/triggers/T01234ABC/1234567890123/${"ab12".repeat(8)}`],
  ["email", "anna.sales@acme.io"],
  ["link", `https://${RANDOM}@github.com/acme/repo.git`],
  ["link", `https://api.telegram.org/bot123456789:AA${RANDOM}/send`],
  ["link", "https://hooks.zapier.com/hooks/catch/123456/3k9x2mq/"],
  ["link", `https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/${RANDOM}`],
  ["phone", "Phone #415-555-2671"],
  ["phone", "tel:415-555-2671"],
  ["phone", "415\u2011555\u20112671"],
  ["number", "Card #4111 1111 1111 1111"],
  ["number", "card=4111111111111111"],
  ["number", "SSN #123-45-6789"],
  ["number", "IBAN BE68 5390 0754 7034 EUR"],
  ["email", "dev.patel@acme.io"],
  ["email", "Use ssh and then mail jane@acme.io"],
  ["link", `https://b.s3.amazonaws.com/f?X-Amz-Expires=60&X-Amz-Signature=${"ab12".repeat(16)}`],
  ["link", `[report](https://a.blob.core.windows.net/f?sv=2024&sig=${RANDOM}%3D)`],
  ["link", `https://acme.io/login?token=${RANDOM}`],
  ["link", `https://acme.io/reset-password/${RANDOM}`],
  ["link", `https://discord.com/api/webhooks/123456789012345678/${RANDOM}`],
  ["link", "https://onetimesecret.com/secret/8x3k2m9q1w"],
  ["email", "Mail jane.doe@acme.io."],
  ["email", "Ask <josé@acme.es>: he knows"],
  ["email", "jane@acme.io:please"],
  ["phone", "Call +44 20 7946 0958."],
  ["phone", "Call +14155550132"],
  ["phone", "Call (415) 555-0132."],
  ["phone", "415.555.0132"],
  ["phone", "1-415-555-0132"],
  ["phone", "06 12 34 56 78"],
  ["phone", "Her mobile is 4155550132"],
  ["number", "4111 1111 1111 1111"],
  ["number", "Card 378282246310005."],
  ["number", "SSN 078-05-1120"],
  ["number", "SSN: 078051120"],
  ["number", "AB 12 34 56 C"],
  ["number", "DE89 3704 0044 0532 0130 00"],
])("finds a %s in %j", async (kind, text) => {
  expect(await kindsIn(text)).toEqual([kind]);
});

test.each([
  "Mail support@acme.io, team@acme.io, no-reply@acme.io, eng-alerts@acme.io and billing+eu@acme.io.",
  "jane@example.com, jane@mail.example.org and jane@acme.test",
  "By 2027-03-01, 01/03/2027, 01.03.2027 09:00, 01-03-2027 09 or 2027-03-01T09:00:00+01:00, since 1798761600000 or 1798761600.",
  "Tickets 48211, #4155550132, OPS-415-555-0132, ticket 415-555-0132 and order 4111111111111111.",
  "Commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000.",
  "git@github.com:acme/app.git, ssh://deployer@git.acme.io/app and jane@build.acme.io:apps/web",
  "pkg@1.2.3, @scope/pkg@2.0.0-beta.one, actions/checkout@v4.1.x, logo@2x.png and @jane",
  "api_key: ${API_KEY}, Bearer $TOKEN, password: <your password>, token={{secrets.TOKEN}} and secret: STRIPE_SECRET_KEY_V2",
  "postgres://app:${DB_PASSWORD}@db.acme.io/app and https://acme.io/?token=${TOKEN}",
  "The token is expired, the secret is billing-api-key-v2, and the password is required.",
  "https://acme.io/docs/reset-password/how-it-works-in-2027?page_token=2&key=OPS-1234 and https://github.com/a/b/commit/3f786850e387550fdab836ed7e6dc881de23001b",
  "Up +12.5% to 1,250,000 or +10 000 000 at 10.0.0.1:8080, version 10.200.3000, sizes 100 200 300 400.",
  `The sample key ${"AKIA"}IOSFODNN7EXAMPLE, and AWS account id 123456789012`,
  "https://github.com/acme/magic-string/commit/3f786850e387550fdab836ed7e6dc881de23001b and https://docs.acme.io/verification/Getting-Started-2024",
  "https://acme.io/blog/activation/Q3-2026-activation-report?key=PLATFORM-12345&ticket=INC000123456789&code=Acme_Backend2026",
  "Check each password is Argon2id hashed, the password is Base64-encoded, and rotate the secret: prod/Billing/StripeKey2.",
  "Basic OAuth2/OpenID-Connect flow on branch sk-1234-Fix-login-redirect, with https://user:token@github.com and postgres://user:secret@localhost/db",
  `Grep for -----BEGIN RSA ${"PRIVATE"} KEY----- under src/main/resources/config and report.`,
  "Read password Policy2027, password OPS-12345 and token 2027-03-01T09:00:00Z. CACHE_KEY=3f786850e387550fdab836ed7e6dc881 is the key 3f786850e387550fdab836ed7e6dc881. Pass build2027a on.",
  "support-eu@acme.io, team-growth@acme.io, oncall-primary@acme.io, customer-care@acme.io, bq@my-proj.iam.gserviceaccount.com, ssh -i key ubuntu@bastion.acme.io",
  "Batches of 250 500 1000 rows at hours 06 09 12 15 18, from 01.02.26 10.30, in docker run -u node:group1000x",
  "redis://[[username][:password]@]host and [![ci](https://acme.io/badge.svg?token=xcfqHhJC37)](https://acme.io)",
  "kubectl get secret k8s-s3-backup-credentials, secret default-token-x7k2p and the secret e2e-tests-auth0-client",
  "Cost per token gpt-4o-mini-2024-07-18, REDIS_KEY=reports:daily:2026-03-01:v2 and signing key 4AEE18F83AFDEB23.",
  "mongodb+srv://<username>:<password>@cluster0.ab1cd.mongodb.net/app and postgresql://app:<password>@db.internal:5432/app",
  "postgres://postgres:postgres@localhost:5432/app_test, amqp://guest:guest@127.0.0.1:5672. Password: 1Password, Ops vault",
  "git clone https://x-access-token:$GH_TOKEN@github.com/acme/api.git and psql postgresql://$PGUSER:$PGPASSWORD@db.acme.io/app",
  `API_KEY_ID=${RANDOM}, password=secret;Database=Sales2027 and mysql -p Sales2027db, then mkdir -p Q3Reports2027`,
  "receipts@acme.io, accounts-payable@acme.io, c_9f8e7d6c@group.calendar.google.com and 19:4a95f7d8@thread.tacv2",
  "Cost per token: model-3-5-20241022. The password is 2FA-protected. Orders are identified by invoiceNumber2.",
  "Basic internationalization, the risk-assessment-for-2027-q1 and sk-learn-compatible-models",
])("finds nothing in %j", async (text) => {
  expect(await kindsIn(text)).toEqual([]);
});

test("texts that share a scan keep their own findings", async () => {
  const texts = Array.from({ length: 600 }, (_, index) =>
    index % 7 ? `${"word ".repeat(50)}token:` : `${RANDOM} jane@acme.io`,
  );
  const findings = await scanTexts(texts);
  expect(findings.map((found, index) => found.map(({ start, end }) => texts[index].slice(start, end)))).toEqual(
    texts.map((_, index) => (index % 7 ? [] : ["jane@acme.io"])),
  );
});

test("allow lets through its own kind only, and is not in the manifest", async () => {
  const text = (more, prompt) => ({ "routines/a.md": markdownRoutine("0 9 * * *", prompt, more) });
  const { manifest } = await compileFiles(text("allow: [email]", "jane@acme.io"));
  expect(JSON.stringify(manifest)).not.toContain("allow");
  expect(await outcomeOf(text("allow: [email]", `jane@acme.io  \n\ne\u0301 +14155550132 ${GITHUB_TOKEN}`))).toEqual([
    "personal-phone routines/a.md:8:4",
    "secret routines/a.md:8:17",
  ]);
  expect(await outcomeOf(text(`labels: { owner: jane@acme.io, api_key: ${RANDOM} }`, "Go."))).toEqual([
    "personal-email routines/a.md:3:18",
    "secret routines/a.md:3:41",
  ]);
});

test.each([
  ["the prompt", "a.md", markdownRoutine("0 9 * * *", `Use ${GITHUB_TOKEN} for jane@acme.io`)],
  ["the cron", "a.md", markdownRoutine(`${GITHUB_TOKEN} * * * *`)],
  ["a field's name", "a.md", markdownRoutine("0 9 * * *", "Go.", `${GITHUB_TOKEN}: x`)],
  ["broken YAML", "a.md", markdownRoutine("0 9 * * *", "Go.", `x: !${GITHUB_TOKEN} jane@acme.io`)],
  ["a file with no front matter", "a.md", `Use ${GITHUB_TOKEN}`],
  [
    "the line of another error",
    "a.ts",
    typescriptRoutine(`cron: "x", allow: "email", prompt: "jane@acme.io\\n${GITHUB_TOKEN}"`),
  ],
  ["a file that does not parse", "a.ts", typescriptRoutine(`prompt: "a\\n${GITHUB_TOKEN}" oops`)],
  [
    "pieces",
    "a.ts",
    typescriptRoutine(`cron: "x", prompt: "${GITHUB_TOKEN.slice(0, 4)}" + "${GITHUB_TOKEN.slice(4)}"`),
  ],
  ["a fallback", "a.ts", typescriptRoutine(`cron: "0 9 * * *", prompt: process.env.P ?? "${GITHUB_TOKEN}"`)],
])("a secret in %s is never printed", async (_name, file, text) => {
  const { reports } = await new Compiler({ root: tempProject({ [`routines/${file}`]: text }) }).compile();
  expect(reports.length).toBeGreaterThan(0);
  expect(JSON.stringify(reports) + reports.map((report) => formatReport(report))).not.toMatch(
    new RegExp(`${GITHUB_TOKEN.slice(6, 16)}|jane`),
  );
});

test.each([
  [
    "repeated with no word before it",
    "a.md",
    markdownRoutine("0 9 * * *", `Use password: ${RANDOM.slice(0, 11)}, as in mysql -p${RANDOM.slice(0, 11)}`),
  ],
  [
    "as a password's fallback",
    "a.ts",
    typescriptRoutine(undefined, `const P = process.env.P ?? "${RANDOM.slice(0, 11)}";`),
  ],
  ["as a fallback", "a.ts", typescriptRoutine(undefined, `const K: string = process.env.K ?? "${RANDOM}";`)],
  [
    "known by its constant's name",
    "a.ts",
    typescriptRoutine('cron: "0 9 * * *", prompt: `Call it with ${API_KEY}`', `const API_KEY = "${RANDOM}";`),
  ],
])("a secret of no known shape, %s, fails the build and is not printed", async (_name, file, text) => {
  const { reports, manifest } = await new Compiler({ root: tempProject({ [`routines/${file}`]: text }) }).compile();
  expect([manifest, JSON.stringify(reports).includes(RANDOM.slice(0, 8))]).toEqual([undefined, false]);
});

test.each([
  ["API_KEY", RANDOM, true],
  ["dbPasswordProd", "Tr0ub4dor3x", true],
  ["REPORT_KEY", "reports/2026/q1-k8s-costs.csv", false],
  ["SHEET_KEY", RANDOM, false],
])("the constant %s = %j, two imports away, is a secret: %s", async (name, value, isSecret) => {
  const { diagnostics } = await compileFiles({
    "routines/a.ts": typescriptRoutine('cron: "0 9 * * *", prompt: HOW', 'import { HOW } from "../how";'),
    "how.ts": 'import { IT } from "./it"; export const HOW = `Call it with ${IT}.`;',
    "it.ts": `const ${name} = "${value}"; export { ${name} as IT };`,
  });
  expect(diagnostics.map(({ code }) => code)).toEqual(isSecret ? ["secret"] : []);
});
