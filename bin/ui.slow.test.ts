import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startAgent } from "../fixtures/testing/agent.js";
import { PACKAGE_ROOT, runCli, startCli, startProcess } from "../fixtures/testing/cli.js";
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

  test("with a source that is broken at the start, it goes by Tilde's stamps until that is mended", async () => {
    const { agent, serve, edit } = await start();
    edit('---\ncron: "0 9 * * *"\n\nPurple elephants: count them\n');
    const other = await openPage(browser, (await serve()).url);
    await sees(other, "The source needs attention");
    await runButton(other, "a").click();
    await other.getByRole("button", { name: "Run the deployed version" }).click();
    await sees(other, "Completed");
    expect([await other.content(), agent.turns.length]).toEqual([expect.not.stringMatching(/purple/i), 1]);
    edit(markdownRoutine());
    await other.getByRole("button", { name: "Refresh" }).click();
    await sees(other, "All routines are healthy");
  });

  test("under the other bin, the page and its replies name that one", async () => {
    const [tilde, cwd] = [await startTilde(), tempProject({ "routines/a.md": "No front matter." })];
    const ui = startProcess(process.execPath, [`${PACKAGE_ROOT}dist/cli-routine.cjs`, "ui", "--json"], {
      cwd,
      env: tilde.env,
    });
    onTestFinished(() => ui.child.kill());
    const { url } = await vi.waitFor(() => JSON.parse(ui.output.stdout), { timeout: 20_000 });
    expect(await (await fetch(`${url}x`)).text()).toContain('"openbot-routine ui"');
    const page = await openPage(browser, url);
    await sees(page, '"openbot-routine check"');
    expect(await page.content()).not.toContain("openbot routine");
    ui.child.kill();
    await ui.done;
    await page.getByRole("button", { name: "Refresh" }).click();
    await sees(page, '"openbot-routine ui"');
  });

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
