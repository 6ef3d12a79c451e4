import { expect, test } from "vitest";
import { compileFiles, GITHUB_TOKEN } from "../../fixtures/testing/compile.js";
import { markdownRoutine, tempProject, typescriptRoutine } from "../../fixtures/testing/project.js";
import { Compiler } from "../compiler.js";
import { formatReport } from "../diagnostics/format.js";
import { RANDOM } from "./examples/examples.js";

const ALL = "allow: [example-secret, email, phone, number]";
const CRON = 'cron: "0 9 * * *"';
const diagnosticsOf = async (prompt, more = "") =>
  (await compileFiles({ "routines/a.md": markdownRoutine("0 9 * * *", prompt, more) })).diagnostics;

test.each([
  ["password", 'Sign in with password = "Tq7vLm29xKd4".'],
  ["labelled-key", `Authorization: Bearer ${RANDOM}`],
  ["command-password", "mysql -u root -pTr0ub4dor3x app"],
  ["url-login", `${"postgres"}://app:s3cr3tPw@db.acme.io/app`],
  ["url-login", `${"redis"}://app:Xk29fjw8:(q7@host.io`],
])("a guess by %s names its waiver, and only that one waives it: %j", async (rule, prompt) => {
  expect(await diagnosticsOf(prompt, "allow: [email, phone, number]")).toMatchObject([
    {
      code: "secret",
      message: expect.stringContaining(`rule ${rule}`),
      hint: expect.stringContaining("example-secret"),
    },
  ]);
  expect(await diagnosticsOf(prompt, "allow: [example-secret]")).toEqual([]);
});

test.each([
  ["secret", `password: ${GITHUB_TOKEN}`],
  ["secret", `Authorization: Bearer ${"sk"}_live_${RANDOM}`],
  ["secret", `https://app:${GITHUB_TOKEN}@github.com/acme/app.git`],
  ["secret", `https://${GITHUB_TOKEN}@github.com/acme/app.git`],
  ["secret-link", `https://acme.io/login?token=${RANDOM}`],
  ["secret-link", `${"https"}://app:s3cr3tPw@acme.io/f?sig=${RANDOM}`],
])("nothing waives the %s in %j, and the error offers no waiver", async (code, prompt) => {
  const diagnostics = await diagnosticsOf(prompt, ALL);
  expect(diagnostics).toMatchObject([{ code }]);
  expect(JSON.stringify(diagnostics)).not.toContain("example-secret");
});

test("example-secret waives no personal data", async () => {
  const diagnostics = await diagnosticsOf("password: 4111111111111111 for jane@acme.io", "allow: [example-secret]");
  expect(diagnostics.map(({ code }) => code)).toEqual(["personal-number", "personal-email"]);
});

test("a secret constant is found after any number of others, and can be waived", async () => {
  const names = Array.from({ length: 200 }, (_, index) => `SERVICE${index}_TOKEN`);
  const files = (more) => ({
    "keys.ts": names.map((name, index) => `export const ${name} = "${RANDOM}${index}z";`).join("\n"),
    "routines/a.ts": typescriptRoutine(
      `${CRON}, ${more} prompt: "Send " + [${names}][199]`,
      `import { ${names} } from "../keys";`,
    ),
  });
  expect((await compileFiles(files(""))).diagnostics).toMatchObject([
    { code: "secret", message: expect.stringContaining("SERVICE199_TOKEN") },
  ]);
  expect((await compileFiles(files('allow: ["example-secret"],'))).diagnostics).toEqual([]);
});

const VALUE = "maple-2027";
const WAIVER = 'allow: ["example-secret", "email"]';
const many = Array.from({ length: 30 }, (_, index) => `password: birch-${index}`).join("\n");

test.each([
  ["beside an error", { "routines/a.md": markdownRoutine("0 9 * * *", `password: ${VALUE} ${GITHUB_TOKEN}`, ALL) }],
  ["beside a warning", { "routines/a.md": markdownRoutine("0 9 * * *", `password: ${VALUE} {{ date }}`, ALL) }],
  [
    "repeated with no word before it",
    { "routines/a.md": markdownRoutine("0 9 * * *", `password: ${VALUE}\nType ${VALUE} at {{ time }}`, ALL) },
  ],
  [
    "repeated, after more findings than are shown",
    { "routines/a.md": markdownRoutine("0 9 * * *", `${VALUE} ${GITHUB_TOKEN}\n${many}\npassword: ${VALUE}`) },
  ],
  [
    "repeated in a file that cannot be read",
    { "routines/a.md": markdownRoutine("0 9 * * *", `password: ${VALUE}`, `${ALL}\nx: [${VALUE}}`) },
  ],
  [
    "quoted by a message",
    { "routines/a.md": markdownRoutine("0 9 * * *", `password: ${VALUE}`, `${ALL}\n${VALUE}: x\ntimezone: ${VALUE}`) },
  ],
  [
    "given away in an included file",
    {
      "routines/a.md": markdownRoutine("0 9 * * *", `Type ${VALUE} at {{ time }}`, `${ALL}\ninclude: [../login.md]`),
      "login.md": `The password is ${VALUE}`,
    },
  ],
  [
    "repeated in an included file",
    {
      "routines/a.md": markdownRoutine("0 9 * * *", `The password is ${VALUE}`, `${ALL}\ninclude: [../login.md]`),
      "login.md": `Type ${VALUE} at {{ time }}`,
    },
  ],
  [
    "in pieces",
    { "routines/a.ts": typescriptRoutine(`cron: "x", ${WAIVER}, prompt: "password: " + "maple" + "-2027"`) },
  ],
  [
    "an address in pieces",
    { "routines/a.ts": typescriptRoutine(`cron: "x", ${WAIVER}, prompt: "maple" + "@acme.io"`) },
  ],
  [
    "known by its constant's name",
    {
      "routines/a.ts": typescriptRoutine(
        `cron: "x", ${WAIVER}, prompt: "Type ${VALUE}, that is " + PASSWORD`,
        'import { PASSWORD } from "../login";',
      ),
      "login.ts": `export const PASSWORD = "${VALUE}";`,
    },
  ],
])("a waived or unreported value, %s, is never printed", async (_name, files) => {
  const { reports } = await new Compiler({ root: tempProject(files) }).compile();
  expect(reports.length).toBeGreaterThan(0);
  expect(JSON.stringify(reports) + reports.map((report) => formatReport(report))).not.toContain("maple");
});

test("a frame hides the values and keeps the rest of its line", async () => {
  const files = {
    "routines/a.md": markdownRoutine(
      "0 9 * * *",
      `Mail jane@acme.io ${VALUE}`,
      "allow: [email]\ninclude: [../login.md]",
    ),
    "login.md": `Tell jane@acme.io that the password is ${VALUE}.`,
  };
  const { reports } = await new Compiler({ root: tempProject(files) }).compile();
  expect(reports.map((report) => formatReport(report).split("\n"))).toEqual([
    [
      "error[secret]: This included file holds what looks like a password (rule password).",
      "  configuration/agent/login.md:1:40",
      "  1 | Tell ************ that the password is **********.",
      "    |                                        ^^^^^^^^^^",
      `  hint: If it is only an example, add allow: ["example-secret"]. If it is real, keep it in the agent's secrets, have a tool use it, and revoke it if it was ever committed.`,
    ],
  ]);
});

test.each([`${GITHUB_TOKEN}@`, `${GITHUB_TOKEN}:x-oauth-basic@`, `${"sk"}-ant-api03-Zx81kLmQp72NvB5tYc93HdFw:@`])(
  "a known credential as a URL's user cannot be waived (%#)",
  async (login) => {
    expect(await diagnosticsOf(`Clone https://${login}git.acme.io/a`, "allow: [example-secret]")).toMatchObject([
      { code: "secret", hint: expect.not.stringContaining("example-secret") },
    ]);
  },
);
