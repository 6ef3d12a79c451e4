import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startAgent } from "../fixtures/testing/agent.js";
import { runCli, startCli } from "../fixtures/testing/cli.js";
import { PROGRAMS } from "../fixtures/testing/programs.js";
import { AGENT_DIR, markdownRoutine, tempProject, writeFiles } from "../fixtures/testing/project.js";
import { startTilde } from "../fixtures/testing/tilde.js";
import { inspect, launchChromium, openPage, rowOf, runButton, sees } from "../fixtures/testing/view.js";

const browser = PROGRAMS.Chromium && (await launchChromium());
afterAll(() => browser?.close());

async function start(...args) {
  const [tilde, cwd] = [await startTilde(), tempProject({ "routines/a.md": markdownRoutine() })];
  const agent = await startAgent(tilde);
  const options = { cwd, env: tilde.env };
  for (const command of ["build", "deploy"]) await runCli([command], options);
  const serve = async (...more) => {
    const ui = startCli(["ui", "--json", ...args, ...more], options);
    onTestFinished(() => ui.child.kill());
    return { ...ui, ...(await vi.waitFor(() => JSON.parse(ui.output.stdout), { timeout: 20_000 })) };
  };
  const ui = await serve();
  const page = await openPage(browser, ui.url);
  await sees(page, "All routines are healthy");
  const refresh = () => page.getByRole("button", { name: "Refresh" }).click();
  const edit = (text) => writeFiles(join(cwd, AGENT_DIR), { "routines/a.md": text });
  return { agent, ui, page, serve, refresh, edit };
}

describe.skipIf(!browser)("ui", () => {
  test("says when the manifest that it was given is stale, and asks before it runs the old prompt", async () => {
    const { agent, page, refresh, edit } = await start("dist/routines.manifest.json");
    edit(markdownRoutine(undefined, "Something new."));
    await runButton(page, "a").click();
    await sees(page, "Run the deployed version");
    await refresh();
    await page.locator(".banner").getByText("is stale. routines/a.md changed").waitFor();
    expect([await page.locator("body").innerText(), agent.turns]).toEqual([expect.not.stringContaining("--allow"), []]);
    await inspect(page, "stale-manifest");
  });

  test.each([[[]], [["dist/routines.manifest.json"]]])(
    "with %j, a broken source shows no prompt and hides no routine",
    async (args) => {
      const { page, refresh, edit } = await start(...args);
      edit('---\ncron: "0 9 * * *"\n\nPurple elephants: count them\n');
      await refresh();
      await sees(page, /routines\/a\.md/);
      expect([await page.content(), await rowOf(page, "a").count()]).toEqual([expect.not.stringMatching(/purple/i), 1]);
    },
  );

  test("once it has stopped or started again, the page says to open the new address", async () => {
    const { ui, page, serve, refresh } = await start();
    ui.child.kill();
    await ui.done;
    await refresh();
    await sees(page, "cannot be reached. Open the new address");
    await serve("--port", new URL(ui.url).port);
    await refresh();
    await sees(page, "This address has expired. Open the new address");
  });
});
