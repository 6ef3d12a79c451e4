// The filter, the keyboard, and that the page holds still.
import { afterAll, describe, expect, test } from "vitest";
import { PROGRAMS } from "../../fixtures/testing/programs.js";
import {
  idle,
  inspect,
  launchChromium,
  names,
  openView,
  rowOf,
  runButton,
  sees,
  settled,
} from "../../fixtures/testing/view.js";
import { startWorld } from "../../fixtures/testing/world.js";
import { HOUR_MS, MINUTE_MS } from "../base/time.js";

const browser = PROGRAMS.Chromium && (await launchChromium());
afterAll(() => browser?.close());

const focused = (page) => page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent");

describe.skipIf(!browser)("in Chromium", () => {
  test("the filter knows exact labels and every state shown, and lives in the address", async () => {
    const world = await startWorld([
      { slug: "backup", cron: "0 1 * * *", labels: { team: "ops" } },
      { slug: "builds", cron: "0 2 * * *", labels: { team: "devops" } },
      { slug: "office-hours", cron: "0 1 * * *", labels: { team: "data science" }, description: "Books a room" },
      { slug: "paused", enabled: false, labels: { team: "ops" } },
    ]);
    const start = world.tilde.state.now;
    world.failing.add("backup");
    await world.advanceTo(start + 1.5 * HOUR_MS);
    world.tilde.advanceTo(start + 3 * HOUR_MS, { outage: true });
    const page = await openView(browser, world);
    for (const [filter, slugs] of [
      ["team: ops", "backup paused"],
      ["TEAM:ops  failing", "backup"],
      ["ops", "backup paused"],
      ["team: data science healthy", "office-hours"],
      ["missed", "builds"],
      ["failed", "backup"],
      ["off", "paused"],
      ["offi", "office-hours"],
      ["room", "office-hours"],
      ["team: op", ""],
    ]) {
      await page.getByRole("searchbox").fill(filter);
      expect([filter, (await names(page)).join(" ")]).toEqual([filter, slugs]);
    }
    await sees(page, "No routine matches");
    await inspect(page, "no-match");
    await page.getByRole("button", { name: "Failing 2" }).click();
    await page.reload();
    await settled(page);
    expect([await page.getByRole("searchbox").inputValue(), await names(page)]).toEqual([
      "failing",
      ["backup", "builds"],
    ]);
    await sees(page, "14 runs, in UTC");
  });

  test("it works by keyboard alone at 320 px, and a held Enter starts one run", async () => {
    const world = await startWorld([{ slug: "a" }, { slug: "maintenance/cleanup" }]);
    const page = await openView(browser, world, { viewport: { width: 320, height: 640 } });
    const tabTo = async (name) => {
      for (let presses = 0; presses < 30 && !(await focused(page)).startsWith(name); presses++)
        await page.keyboard.press("Tab");
      expect(await focused(page)).toContain(name);
    };
    await page.keyboard.press("/");
    await page.keyboard.type("maintenance/");
    await tabTo("maintenance/cleanup");
    await page.keyboard.press("Enter");
    await sees(page, "Tilde has no run of it");
    await tabTo("Run now");
    await page.keyboard.down("Enter");
    await sees(page, "The last 1 run: 1 completed");
    await rowOf(page, "maintenance/cleanup").getByRole("status").getByText("Completed").waitFor();
    for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    expect(await rowOf(page, "maintenance/cleanup").getByRole("status").innerText()).toContain("Completed");
    await page.goBack();
    await expect.poll(() => focused(page)).toBe("maintenance/cleanup");
    await tabTo("Fri");
    await page.keyboard.press("Enter");
    expect(await page.locator("details:focus-within").innerText()).toMatch(/09:00\s+maintenance\/cleanup/);
    expect(world.turns).toEqual(["maintenance/cleanup manual"]);
  });

  test.each([
    ["low in a long list", 40, "r30"],
    ["in a list too short to scroll", 4, "r3"],
  ])("nothing moves under a reader who is %s, and a page left alone sorts itself", async (_, length, slug) => {
    const world = await startWorld(Array.from({ length }, (_, index) => ({ slug: `r${index}`, cron: "0 9 1 1 *" })));
    const page = await openView(browser, world);
    const finish = world.hold();
    await runButton(page, slug).click();
    await sees(page, "Your run.");
    const [order, place] = [await names(page), await runButton(page, slug).boundingBox()];
    const expectStill = async () => {
      expect(await names(page)).toEqual(order);
      expect(Math.abs((await runButton(page, slug).boundingBox()).y - place.y)).toBeLessThanOrEqual(1);
    };

    world.failing = new Set([slug, "r0"]);
    finish();
    await world.tilde.runNow("r0").ended;
    await idle(page, world);
    await sees(page, "2 routines need attention");
    await expectStill();
    await world.deploy(order.slice(1).map((slug) => ({ slug, cron: "0 9 1 1 *" })));
    await idle(page, world);
    await sees(page, "1 routine needs attention");
    await expectStill();
    await sees(page, "Put problems first");

    await idle(page, world, 2 * MINUTE_MS);
    await expect.poll(async () => (await names(page))[0]).toBe(slug);
  });
});
