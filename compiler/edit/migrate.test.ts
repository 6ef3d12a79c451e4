import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { placesOf } from "../../fixtures/testing/compile.js";
import { AGENT_DIR, IMPORT_LINE, markdownRoutine, tempProject } from "../../fixtures/testing/project.js";
import { compileRoutines } from "../index.js";
import { resolveSettings } from "../settings.js";
import { migrateSchedules } from "./migrate.js";

const EVE = 'import { defineSchedule } from "eve/schedules";';
const ENTRY = "@openbot/agent-service-provider/routines";
const schedule = (fields, above = "") => `${EVE}\n${above}\nexport default defineSchedule({ ${fields} });\n`;

async function migrate(files, dryRun = false) {
  const root = tempProject(files);
  const { moved, reports } = await migrateSchedules(resolveSettings({}, root).settings, dryRun);
  const read = (path) => existsSync(join(root, AGENT_DIR, path)) && readFileSync(join(root, AGENT_DIR, path), "utf8");
  return { root, moved, read, left: placesOf(reports.map(({ diagnostic }) => diagnostic)) };
}

test.each([
  ["x/a.md", "\uFEFF---\r\ncron: 0 9 * * 1 # why\r\ntimezone: UTC\r\n---\r\nGo.  \r\n", undefined],
  [
    "a.ts",
    `// Weekly\r\n${EVE}\r\n\r\nexport default defineSchedule({\r\n\tcron: '0 9 * * 1', // content\r\n\tcontent: \`Go.\`,\r\n})\r\n`,
    `// Weekly\r\n${IMPORT_LINE}\r\n\r\nexport default defineRoutine({\r\n\tcron: '0 9 * * 1', // content\r\n\tprompt: \`Go.\`,\r\n})\r\n`,
  ],
  [
    "a.ts",
    `import { defineSchedule as d } from 'eve/schedules';\nimport { P as markdown } from "../lib/p";\nexport default d({ cron: "0 9 * * 1", markdown });`,
    `import { defineRoutine as d } from '${ENTRY}';\nimport { P as markdown } from "../lib/p";\nexport default d({ cron: "0 9 * * 1", prompt: markdown });`,
  ],
  [
    "a.js",
    'const s = { cron: "0 9 * * 1", "content": "Go." };\nexport default s;',
    `${IMPORT_LINE}\n\nconst s = defineRoutine({ cron: "0 9 * * 1", prompt: "Go." });\nexport default s;`,
  ],
  [
    "a.ts",
    'import type { ScheduleDefinition } from "eve/schedules";\nexport default { cron: "0 9 * * 1", content: "Go." } satisfies ScheduleDefinition;',
    `${IMPORT_LINE}\nimport type { RoutineDefinition } from "${ENTRY}";\nexport default defineRoutine({ cron: "0 9 * * 1", prompt: "Go." }) satisfies RoutineDefinition;`,
  ],
  [
    "a.ts",
    'export default { cron: "0 9 * * 1", content: "Go." } as const;',
    `${IMPORT_LINE}\n\nexport default defineRoutine({ cron: "0 9 * * 1", prompt: "Go." } as const);`,
  ],
])("%s form %# moves with its comments and formatting", async (name, before, after = before) => {
  const { root, read, left } = await migrate({
    [`schedules/${name}`]: before,
    "schedules/.DS_Store": "",
    "lib/p.ts": 'export const P = "Go.";',
  });
  expect([left, read(`routines/${name}`)]).toEqual([[], after]);
  expect((await compileRoutines({ root })).manifest.routines).toMatchObject([{ cron: "0 9 * * 1", prompt: "Go." }]);
});

test("what cannot move stays untouched, with the reason at its line", async () => {
  const files = {
    "schedules/env.ts": schedule('content: "Go.", cron: process.env.CRON ?? "0 9 * * *"'),
    "schedules/handler.ts": schedule('cron: "0 9 * * *", async run() {}'),
    "schedules/near.ts": schedule('cron: "0 9 * * *", content: P', 'import { P } from "./_p";'),
    "schedules/_p.ts": 'export const P = "Go.";',
    "schedules/taken.md": markdownRoutine(),
    "schedules/zone.ts": schedule('cron: "0 9 * * *", content: "Go.", timezone: "EST"'),
    "routines/taken.md": markdownRoutine("0 1 * * *"),
  };
  const { moved, read, left } = await migrate({ ...files, "schedules/fine.md": markdownRoutine() });
  expect(moved).toEqual([{ from: `${AGENT_DIR}/schedules/fine.md`, to: `${AGENT_DIR}/routines/fine.md` }]);
  expect(left).toEqual([
    "migrate-leftover schedules/_p.ts",
    "not-constant schedules/env.ts:3:55",
    "field-from-eve schedules/handler.ts:3:58",
    "migrate-import schedules/near.ts:2:19",
    "slug-duplicate schedules/taken.md",
    "timezone schedules/zone.ts:3:78",
  ]);
  for (const [path, text] of Object.entries(files)) expect(read(path)).toBe(text);
});

test("a dry run changes nothing", async () => {
  const { moved, read } = await migrate({ "schedules/a.md": markdownRoutine() }, true);
  expect([moved.length, read("schedules/a.md"), read("routines/a.md")]).toEqual([1, markdownRoutine(), false]);
});

test.each([
  ['import { P } from "./a.js";', ":2:19"],
  ['import { P } from "../lib/p";', ""],
])("a schedule that another needs, through %s, stays with it", async (line, place) => {
  const { moved, left } = await migrate({
    "schedules/a.ts": schedule('cron: "0 9 * * *", content: P', 'export const P = "Go.";'),
    "schedules/b.ts": schedule('cron: "0 9 * * *", content: P', line),
    "lib/p.ts": 'export { P } from "../schedules/a";',
  });
  expect([moved, left]).toEqual([[], ["migrate-import schedules/a.ts", `migrate-import schedules/b.ts${place}`]]);
});

test.each([
  ["a/index.ts", schedule('cron: "0 9 * * *", content: P', 'import { P } from "./a";')],
  ["a.ts", 'export { default } from "./a";'],
  ["a.ts", `${schedule('cron: "0 9 * * *", content: "Go."')}export * from "./a.js";`],
])("%s stays while a schedule that stays needs it: %j", async (path, text) => {
  const { moved, left } = await migrate({
    [`schedules/${path}`]: schedule('cron: "0 9 * * *", content: P', 'export const P = "Go.";'),
    "schedules/b.ts": text,
  });
  expect([moved, left[0]]).toEqual([[], `migrate-import schedules/${path}`]);
});

test("a folder named in another case moves, and a checked JavaScript file stays checked", async () => {
  const body = (entry, type, value) => `/** @type {import("${entry}").${type}} */\nexport default ${value};`;
  const { read } = await migrate({
    "Schedules/a.js": `// @ts-check\n${body("eve/schedules", "ScheduleDefinition", '{ cron: "0 9 * * 1", content: "Go." }')}`,
  });
  expect(read("routines/a.js")).toBe(
    `// @ts-check\n${IMPORT_LINE}\n\n${body(ENTRY, "RoutineDefinition", 'defineRoutine({ cron: "0 9 * * 1", prompt: "Go." })')}`,
  );
});

test("a schedule with a zone, a month end or a warning moves", async () => {
  const { root, left } = await migrate({
    "schedules/a.ts": schedule('cron: "0 9 L * *", content: "Go.", timezone: "Europe/Paris"'),
    "schedules/b.md": markdownRoutine("* 9 * * *", "Go.", "timezone: Asia/Tokyo"),
  });
  expect([left, (await compileRoutines({ root })).manifest.routines]).toMatchObject([
    [],
    [{ cron: "0 9 L * *", timezone: "Europe/Paris" }, { timezone: "Asia/Tokyo" }],
  ]);
});

test.each([
  ['import { env } from "../lib/env";', 'env("A")', 'env("B")', 'env("C")'],
  ['import { config } from "../lib/env";', "config.a", "config.b", "config.c"],
  ['import { env } from "@acme/env";', "env.A", "env.B", "env.C"],
  ["", "process.env.A", 'process.env["B"]', '(process.env.C ?? "c")'],
])("every value from the environment is reported, with advice: %s %s", async (above, a, b, c) => {
  const root = tempProject({
    "schedules/a.ts": schedule(
      `cron: "0 9 * * *", content: \`\${a} and \${\n${b}}\` +\n${c}`,
      `${above} const a =\n${a};`,
    ),
    "lib/env.ts": "export const env = (name) => process.env[name], config = { a: process.env.A };",
  });
  const { reports } = await migrateSchedules(resolveSettings({}, root).settings, false);
  expect(reports.map(({ diagnostic }) => diagnostic)).toMatchObject(
    [3, 5, 6].map((line) => ({ code: "not-constant", line, hint: expect.stringContaining('"environments"') })),
  );
});

test("after a file is left behind, a build gives that file and its reason, not the advice to migrate", async () => {
  const { root, left } = await migrate({
    "schedules/a.md": markdownRoutine(),
    "schedules/b.ts": schedule('cron: "0 9 * * *", async run() {}'),
  });
  const { diagnostics } = await compileRoutines({ root });
  expect(placesOf(diagnostics)).toEqual(["schedules-folder schedules", ...left]);
  expect([left.length, JSON.stringify(diagnostics).includes("migrate")]).toEqual([1, false]);
});
