// Inputs of kinds that real agents' prompts have, and other wordings of those kinds.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileFiles } from "../fixtures/testing/compile.js";
import { markdownRoutine, typescriptRoutine } from "../fixtures/testing/project.js";

const { cases } = JSON.parse(readFileSync("fixtures/cases/field.json", "utf8"));
const tags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));
const flag = (code) => `\u{1F3F4}${tags(code)}\u{E007F}`;
const row = (result, cron, prompt, fields, patterns) => ({
  name: JSON.stringify([cron, prompt, fields].filter(Boolean).join(" | ")),
  files: { "routines/x.md": markdownRoutine(cron, prompt, fields) },
  result,
  ...patterns,
});
const withPrompt = (result, prompt, says) => row(result, undefined, prompt, "", { says });
const withCron = (result, cron, says) => row(result, cron, undefined, "", { says });
const withField = (result, fields, patterns) => row(result, undefined, undefined, fields, patterns);

const others = [
  withPrompt("error", `${tags("x")}Go.`, "U\\+E0078"),
  withPrompt("error", `Go ${flag("ignore")}.`, "tag character"),
  withPrompt("error", `Go ${flag("gbsct")}${tags("more")}.`, "tag character"),
  withPrompt("error", "Go \u{E0001}.", "tag character"),
  withField("error", `labels: { a: "b${tags("c")}" }`, { says: "tag character" }),
  withField("error", `description: A${tags("c")}`, { says: "tag character" }),
  withPrompt("clean", `Go ${flag("gbeng")}${flag("gbsct")} 🇫🇷 👩‍💻 🏴‍☠️.`),
  withPrompt("warning", "Report for {{ date }}.", "today.*backticks"),
  withPrompt("warning", "Post in {{vars.channel}}.", "environments.*backticks"),
  withPrompt("warning", "Post in ${{ inputs.channel }}.", "vars\\.name"),
  withPrompt("warning", "{{> tone}}\nGo.", "include"),
  withPrompt("warning", '{% include "tone.md" %}\nGo.', "include"),
  withPrompt("warning", "Use `a`, then {{.Name}}, then `b`."),
  withPrompt("warning", "A stray ` tick.\n\nHello {{name}}.\n\nAnother ` one."),
  withPrompt("warning", "```\n{{a}}\n```\n\nHello {{name}}."),
  withField("warning", 'labels: { channel: "{{vars.channel}}" }', { says: "only into prompts" }),
  withPrompt("clean", "Like this:\n\n```html\n<h1>{{ title }}</h1>\n\n{% if a %}\n```"),
  withPrompt("clean", "1. Like this:\n\n   ~~~\n   {{ title }}\n   ~~~"),
  withPrompt("clean", "- Reply\n  - as:\n    ```json\n    [{{a}},\n\n    {{b}}]\n    ```"),
  ...["{vars.channel}", "${vars.channel}", "{{vars.channel}", "{{\nvars.channel }}"].map((typed) =>
    withPrompt("warning", `Post in ${typed}.`, "two braces.*backticks"),
  ),
  withCron("error", "{{vars.cron}}", "only into prompts"),
  ...['timezone: "{{ vars.zone }}"', "enabled: {{vars.on}}", 'include: ["{{vars.tone}}.md"]'].map((field) =>
    withField("error", field, { says: "only into prompts" }),
  ),
  withPrompt("clean", "Like this:\n\n    {{ title }}"),
  withPrompt("clean", "Keep `` `{{vars.a}}` `` and `${{ github.sha }}`."),
  withPrompt("clean", 'Answer {"a": {"b": 1}} or {{"a": 1}}, for 5{%} of ${NAME}.'),
  withPrompt("warning", "Replace this line with what the agent should do, then set enabled to true.", "enabled: false"),
  withCron("error", "daily at 09:30", "30 9 \\* \\* \\*"),
  withCron("error", "0 0 30 FEB *", "enabled"),
  withCron("error", "0 9 1-7 * MON", "#1"),
  withCron("error", "0 14 1 2 * 2027", "every year|each year|repeats"),
  withCron("warning", "* 9 * * 1-5", '"0 9 \\* \\* 1-5"'),
  withCron("warning", "0 9 * * 1/2"),
  ...["temperature: 0", "tools: [a]", "name: x", "tags: [a]", "icon: x"].map((field) =>
    withField("error", field, { saysNot: "Did you mean" }),
  ),
  withField("error", "desc: x", { says: 'Did you mean "description"' }),
  withField("error", "includes: x", { says: 'Did you mean "include"' }),
  withField("error", "corn: x", { says: 'Did you mean "cron"' }),
  withField("error", "Tell the quiet team: all is well", { says: "---", saysNot: "quiet" }),
  withField("clean", "description: >\n  The weekly\n  note"),
  withField("error", "description: |\n  The weekly\n  note", { says: "one line" }),
  withField("warning", "description: Posts in #ops daily", { says: "comment.*quotes" }),
  withField("clean", 'description: "Posts in #ops" #note'),
  withField("clean", "description: The C# note # ours"),
  ...[
    ["warning", "MON #1"],
    ["clean", "MON#1 #monthly"],
    ["clean", "MON #9am"],
  ].map(([result, day]) => ({ name: day, files: { "routines/x.md": `---\ncron: 0 9 * * ${day}\n---\nGo.` }, result })),
  {
    name: "an import of Markdown",
    files: { "routines/x.ts": typescriptRoutine('cron: "0 9 * * *", prompt: tone', 'import tone from "../t.md";') },
    result: "error",
    says: "include field",
  },
  withField("error", "overlap: queue", { says: "skip or allow" }),
];

test.each([...cases, ...others])("$name: $result", async ({ files, result, says, saysNot }) => {
  const { manifest, diagnostics } = await compileFiles(files);
  expect([Boolean(manifest), diagnostics.map(({ severity }) => severity)]).toEqual([
    result !== "error",
    result === "clean" ? [] : [result],
  ]);
  const words = diagnostics.map(({ message, hint }) => `${message} ${hint}`).join("\n");
  if (says) expect(words).toMatch(new RegExp(says));
  if (saysNot) expect(words).not.toMatch(new RegExp(saysNot));
});
