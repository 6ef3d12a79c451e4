import { afterAll, describe, expect, test } from "vitest";
import { gate, startAgent, streamOf } from "../../fixtures/testing/agent.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { PROGRAMS } from "../../fixtures/testing/programs.js";
import { deployTo, startTilde } from "../../fixtures/testing/tilde.js";
import { launchChromium, openView, screenshot } from "../../fixtures/testing/view.js";
import { DAY_MS } from "../base/time.js";
import { InteractionRequiredError } from "../entries/endpoint.js";

const browser = PROGRAMS.Chromium && (await launchChromium());
afterAll(() => browser?.close());

const ROUTINES = [
  { slug: "billing/reconcile", cron: "30 6 * * *", labels: { team: "finance" } },
  { slug: "daily-digest", cron: "0 9 * * 1-5", labels: { team: "support" } },
  { slug: "maintenance/cleanup", cron: "0 3 * * 0", labels: { team: "ops" } },
  { slug: "reports/monthly-trends", cron: "30 7 1 * *", enabled: false },
  { slug: "urgent-tickets", cron: "0 8-17 * * 1-5", labels: { team: "support" } },
];
const names = (page) => page.getByRole("heading", { level: 3 }).allTextContents();
const sees = (page, text) => page.getByText(text).first().waitFor();
const runNow = (page, slug) => page.getByRole("button", { name: `Run now: ${slug}` });

/** Some days in which one routine came to need a person, and another's source was edited. */
async function troubled(context) {
  const tilde = await startTilde();
  await deployTo(tilde, manifestOf(ROUTINES));
  const agent = await startAgent(tilde);
  const succeed = agent.handler;
  const tuesday = tilde.state.now - (tilde.state.now % DAY_MS) + (9 - new Date(tilde.state.now).getUTCDay()) * DAY_MS;
  await Promise.all(tilde.advanceTo(tuesday).map(({ ended }) => ended));
  agent.handler = (_request, { transport }) =>
    transport.slug === "daily-digest" ? Promise.reject(new InteractionRequiredError()) : succeed();
  await Promise.all(tilde.advanceTo(tuesday + 0.43 * DAY_MS).map(({ ended }) => ended));
  Object.assign(agent, { handler: succeed, turns: [] });
  const page = await openView(
    browser,
    tilde,
    manifestOf(ROUTINES.with(2, { ...ROUTINES[2], prompt: "New." })),
    context,
  );
  await sees(page, "2 routines need attention");
  return { tilde, agent, page };
}

describe.skipIf(!browser)("in Chromium", () => {
  test("problems come first, with their runs, their source and the coming week, and a filter narrows them", async () => {
    const { page } = await troubled();
    expect(await names(page)).toEqual([
      "daily-digest",
      "maintenance/cleanup",
      "billing/reconcile",
      "urgent-tickets",
      "reports/monthly-trends",
    ]);
    await sees(page, "63 runs, by hour in UTC");
    await page.getByRole("button", { name: "Recent runs: daily-digest" }).click();
    await page.locator(".runs").getByText("Completed").first().waitFor();
    await sees(page, "configuration/agent/routines/daily-digest.md");
    await screenshot(page, "problems");
    await page.getByRole("searchbox").fill("SUPPORT healthy");
    expect(await names(page)).toEqual(["urgent-tickets"]);
    await sees(page, "50 runs, by hour in UTC");
    await page.getByRole("searchbox").fill("nothing");
    await sees(page, "No routine matches");
    await screenshot(page, "no-match");
  });

  test("a double click on Run now is one signed manual run, whose progress shows with no reload", async () => {
    const { tilde, agent, page } = await troubled({ colorScheme: "dark" });
    const { opened, open: finish } = gate();
    agent.handler = () => streamOf(opened);
    await runNow(page, "daily-digest").dblclick();
    await sees(page, "Running");
    await runNow(page, "daily-digest").click({ force: true });
    await screenshot(page, "running-dark");
    await expect.poll(() => agent.turns.length, { timeout: 10_000 }).toBe(1);
    finish();
    await sees(page, "1 routine needs attention");
    expect([tilde.runs.size, agent.turns.map(({ transport }) => `${transport.kind} ${transport.trigger}`)]).toEqual([
      1,
      ["tilde-routine manual"],
    ]);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(15, 18, 23)");
  });

  test("after lost replies, Run now again starts no second run", async () => {
    const { tilde, page } = await troubled();
    tilde.failNext("automations-run", ...Array(5).fill("lose-reply"));
    await runNow(page, "urgent-tickets").click();
    await sees(page, "will not start a second run");
    await runNow(page, "urgent-tickets").click();
    await page.locator(".progress").getByText("Completed").waitFor();
    expect(tilde.runs.size).toBe(1);
  });

  test("it works by keyboard at phone width, and asks before it runs what differs from the source", async () => {
    const { tilde, page } = await troubled({ viewport: { width: 360, height: 740 } });
    await page.keyboard.press("/");
    await page.keyboard.type("maintenance/");
    for (const key of ["Tab", "Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    await sees(page, "differs from its source");
    await screenshot(page, "phone");
    expect([tilde.runs.size, await page.evaluate("document.documentElement.scrollWidth")]).toEqual([0, 360]);
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    await page.locator(".runs").getByText("by hand").waitFor();
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Run now");
  });

  test("loading, unreachable, empty, healthy and agent states", async () => {
    const tilde = await startTilde();
    let manifest = manifestOf([]);
    const { opened, open: answer } = gate();
    tilde.intercept = () => opened;
    const page = await openView(browser, tilde, () => manifest);
    const state = async (text, name) => {
      await sees(page, text);
      await screenshot(page, name);
    };
    await state("Asking Tilde", "loading");
    answer("drop");
    await state("Tilde is unreachable", "unreachable");
    tilde.intercept = () => undefined;
    await page.getByRole("button", { name: "Try again" }).click();
    await state("No routines yet", "empty");
    manifest = manifestOf(ROUTINES);
    await deployTo(tilde, manifest);
    await page.getByRole("button", { name: "Refresh" }).click();
    await state("The agent has no endpoint", "agent");
    await startAgent(tilde);
    await page.getByRole("button", { name: "Refresh" }).click();
    await state("All routines are healthy", "healthy");
  });

  test("names and labels stay text, and a long list comes a page at a time", async () => {
    const tilde = await startTilde();
    const markup = '</script><img src=x onerror="document.title=1">';
    const sketches = Array.from({ length: 120 }, (_, index) => ({ slug: `r${index}`, labels: { [markup]: markup } }));
    const page = await openView(browser, tilde, manifestOf(sketches, { installation: markup }));
    await sees(page, `${markup}: ${markup}`);
    expect([await page.locator("img").count(), (await names(page)).length]).toEqual([0, 100]);
    await page.getByRole("button", { name: "Show more" }).click();
    expect(await names(page)).toHaveLength(120);
  });
});
