// What the page says, and that it is true.
import { afterAll, describe, expect, test } from "vitest";
import { gate } from "../../fixtures/testing/agent.js";
import { PROGRAMS } from "../../fixtures/testing/programs.js";
import {
  idle,
  inspect,
  launchChromium,
  names,
  openPage,
  openView,
  rowOf,
  sees,
  serveView,
  settled,
} from "../../fixtures/testing/view.js";
import { APIS, startWorld } from "../../fixtures/testing/world.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../base/time.js";

const browser = PROGRAMS.Chromium && (await launchChromium());
afterAll(() => browser?.close());

const press = (page, name) => page.getByRole("button", { name }).click();
const runs = (page) => page.locator(".history li:not(.gap)");

describe.skipIf(!browser)("in Chromium", () => {
  test("loading, unreachable, empty, healthy and stale each say so, and Try again keeps the focus", async () => {
    const world = await startWorld([]);
    const { opened, open: answer } = gate();
    world.tilde.intercept = () => opened;
    const page = await openPage(browser, await serveView(world.view));
    const state = async (text, name) => {
      await sees(page, text);
      await inspect(page, name);
    };
    await state("Asking Tilde", "loading");
    answer("drop");
    await state(/\(the connection was dropped\)\. Check the network/, "unreachable");
    await page.getByRole("button", { name: "Try again" }).focus();
    world.tilde.intercept = () => undefined;
    await page.keyboard.press("Enter");
    await state("No routines yet", "empty");
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Refresh");

    await world.deploy([{ slug: "daily-digest" }, { slug: "maintenance/cleanup", cron: "0 3 * * 0" }]);
    await world.tick("daily-digest");
    await page.evaluate("dispatchEvent(new Event('focus'))");
    await state("All routines are healthy", "healthy");

    const { opened: hung, open: recover } = gate();
    world.tilde.intercept = () => hung;
    await press(page, "Refresh");
    await page.clock.fastForward(5100);
    await state("These facts are stale", "stale");
    expect(await page.title()).toContain("stale");
    recover();
    await idle(page, world);
    await sees(page, "All routines are healthy");
  });

  test("a hidden page asks nothing, and does not pass off old facts when it is shown again", async () => {
    const world = await startWorld([{ slug: "a" }]);
    const page = await openView(browser, world);
    const show = (isShown) =>
      page.evaluate(`Object.defineProperty(document, "hidden", { value: ${!isShown}, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"))`);
    await show(false);
    const { opened, open: answer } = gate();
    Object.assign(world.tilde, { calls: [], intercept: () => opened });
    await idle(page, world, HOUR_MS);
    expect([await page.title(), world.tilde.calls]).toEqual(["These facts are stale · Routines", []]);
    await show(true);
    await sees(page, "Tilde was last read 1 hour ago");
    answer();
    await sees(page, "All routines are healthy");
  });

  test("a page that slept with no event to wake it does not pass off old facts, or a reply from before", async () => {
    const world = await startWorld([{ slug: "a" }]);
    const page = await openView(browser, world);
    // A sleeping machine's timers stand still while its clock goes on.
    const sleep = async () => {
      world.tilde.state.now += HOUR_MS;
      await page.clock.setSystemTime((await page.evaluate("Date.now()")) + HOUR_MS);
    };
    const [asked, first, second] = [gate(), gate(), gate()];
    await page.route(/routines-call/, async (route) => {
      const response = await route.fetch();
      const turn = gates.shift();
      asked.open();
      await turn?.opened;
      await route.fulfill({ response });
    });
    const gates = [first, second];
    await sleep();
    await page.clock.runFor(1000);
    expect(await page.title()).toContain("stale");
    await asked.opened;
    await page.clock.runFor(5100);
    await sleep();
    first.open();
    await sees(page, "Tilde was last read 2 hours ago");
    second.open();
    await sees(page, "All routines are healthy");
    await sees(page, "As of 02:10");
  });

  test("six problems among 30 routines are all in view, each with a next step and an id", async () => {
    const labels = { team: "support" };
    const sketches = [
      { slug: "billing/reconcile", cron: "30 6 * * *", labels: { team: "finance" } },
      { slug: "daily-digest", cron: "0 9 * * *", timezone: "Europe/Berlin", labels },
      { slug: "maintenance/cleanup", cron: "0 3 * * *" },
      { slug: "reports/trends", cron: "30 7 * * *" },
      { slug: "urgent-tickets", cron: "0 8,12 * * *", labels },
      ...Array.from({ length: 24 }, (_, index) => ({ slug: `account-${index}`, cron: `0 ${index} 1 * *` })),
    ];
    const world = await startWorld(sketches);
    const start = world.tilde.state.now;
    world.failing = new Set(["daily-digest", "urgent-tickets"]);
    await world.advanceTo(start + DAY_MS + 6 * HOUR_MS);
    world.tilde.advanceTo(start + DAY_MS + 7 * HOUR_MS, { outage: true });
    world.tilde.edit("reports/trends", ({ triggers }) => Object.assign(triggers[0], { schedule: "0 22 * * *" }));
    world.write([...sketches.with(2, { ...sketches[2], enabled: false }), { slug: "welcome" }]);
    const page = await openView(browser, world);
    await sees(page, "6 routines need attention");
    await inspect(page, "problems");

    const problems = (await names(page)).slice(0, 6);
    expect(problems.join(" ")).toBe(
      "billing/reconcile daily-digest urgent-tickets maintenance/cleanup reports/trends welcome",
    );
    const last = await rowOf(page, "welcome").boundingBox();
    expect(last.y + last.height).toBeLessThanOrEqual(800);
    const [missed, failed, , switchedOff, moved, undeployed] = await Promise.all(
      problems.map((slug) => rowOf(page, slug).innerText()),
    );
    expect(missed).toMatch(new RegExp(`Missed.*Routine ${world.tilde.routine("billing/reconcile").id}`, "s"));
    expect(await rowOf(page, "billing/reconcile").locator(".good").count()).toBe(0);
    expect(failed).toMatch(/Failed.*Session [\da-f-]{36}/s);
    expect(switchedOff).toContain("Source: Off. Tilde will run it: At 03:00");
    expect(moved).toMatch(/Source: At 07:30.*Tilde will run it: At 22:00/);
    expect(undeployed).toMatch(/Not deployed yet\. .*deploy/i);
  });

  // Its light screenshot is docs/routines-view.png.
  test("a row has its description, its live run, and its times in two zones", async () => {
    const support = { team: "support" };
    const sketches = [
      {
        slug: "billing/reconcile",
        cron: "30 6 * * *",
        labels: { team: "finance" },
        description: "Matches yesterday's payments to invoices",
      },
      { slug: "daily-digest", cron: "0 9 * * 1-5", timezone: "Europe/Berlin", labels: support },
      { slug: "maintenance/cleanup", cron: "0 3 * * 0", labels: { team: "ops" } },
      {
        slug: "release-notes",
        cron: "0 17 * * 5",
        timezone: "Asia/Tokyo",
        description: "Drafts notes from the week's merged changes",
      },
      {
        slug: "reports/monthly-trends",
        cron: "30 7 L * *",
        enabled: false,
        description: "Charts the month's ticket volume",
      },
      { slug: "urgent-tickets", cron: "0 8-17 * * 1-5", labels: support, description: "Pages whoever is on call" },
    ];
    const world = await startWorld(sketches, { api: "Connect", settings: { environment: "production" } });
    await world.advanceTo(world.tilde.state.now + DAY_MS);
    world.failing.add("daily-digest");
    await world.advanceTo(world.tilde.state.now + 9 * HOUR_MS);
    const finish = world.hold();
    world.tilde.advanceTo(world.tilde.state.now + 52 * MINUTE_MS);
    world.write(sketches.with(2, { ...sketches[2], cron: "0 4 * * 6" }));
    const page = await openView(browser, world, { timezoneId: "Asia/Kolkata", viewport: { width: 1360, height: 720 } });
    await inspect(page, "wall");
    expect(await rowOf(page, "urgent-tickets").innerText()).toMatch(
      /Pages whoever.*14:30 \(09:00 UTC\).*16:30 \(11:00 UTC\).*Running\s+Started 2 minutes ago/s,
    );
    finish();
  });

  test("with the agent disabled, nothing is healthy or coming, and the advice is given once", async () => {
    const world = await startWorld([{ slug: "a" }, { slug: "b" }]);
    world.tilde.agent.status = "disabled";
    const page = await openView(browser, world);
    await sees(page, "The agent needs attention");
    const text = await page.locator("main").innerText();
    expect([/healthy/i.test(text), text.includes("No runs"), text.match(/Enable it/g).length]).toEqual([
      false,
      true,
      1,
    ]);
    await inspect(page, "agent");
  });

  test.each([
    [
      "Asia/Kolkata",
      "India Standard Time",
      /Mon \d+ \w+ 1 run 09:30 tokyo \(13:00 Tokyo\) Tue \d+ \w+ 1 run 03:30 late \(Mon 22:00 UTC\)/,
    ],
    [
      "America/Phoenix",
      "Mountain Standard Time",
      /Sun \d+ \w+ 1 run 21:00 tokyo \(Mon 13:00 Tokyo\) Mon \d+ \w+ 1 run 15:00 late \(22:00 UTC\)/,
    ],
  ])("in %s, the week names which routine runs at what hour of which day", async (timezoneId, zone, agenda) => {
    const world = await startWorld([
      { slug: "late", cron: "0 22 * * 1" },
      { slug: "tokyo", cron: "0 13 * * 1", timezone: "Asia/Tokyo" },
    ]);
    const page = await openView(browser, world, { timezoneId });
    const text = (await page.locator(".week").innerText()).replace(/\s+/g, " ");
    expect(text).toContain(`2 runs, in ${zone}`);
    expect(text).toMatch(agenda);
  });

  test("across a clock change, the week names both times, and it follows a reader who travels", async () => {
    const world = await startWorld([]);
    const year = new Date(world.tilde.state.now).getUTCFullYear() + 1;
    const change = Date.UTC(year, 2, 14 - new Date(Date.UTC(year, 2, 14)).getUTCDay(), 10);
    world.tilde.state.now = change - 1.5 * DAY_MS;
    await world.deploy([{ slug: "a", cron: "0 17 * * *" }]);
    const page = await openView(browser, world, { timezoneId: undefined });
    const session = await page.context().newCDPSession(page);
    const weekIn = async (timezoneId, zone) => {
      await session.send("Emulation.setTimezoneOverride", { timezoneId });
      await idle(page, world);
      await sees(page, `7 runs, in ${zone}`);
      return page.locator(".ticks").allTextContents();
    };
    expect(await weekIn("America/Los_Angeles", "Pacific Standard Time, then Pacific Daylight Time")).toEqual([
      "09:00",
      ...Array(6).fill("10:00"),
    ]);
    const bars = await page.locator("rect.due").evaluateAll((all) => all.map(({ x }) => Math.floor(x.baseVal.value)));
    expect(bars).toEqual([9, ...Array(6).fill(10)]);
    await inspect(page, "clock-change");
    expect(await weekIn("Asia/Kolkata", "India Standard Time")).toEqual(Array(7).fill("22:30"));
  });

  test("the week has no spare firing, and opens by touch", async () => {
    const sketch = { slug: "standup", cron: "0 12 * * *", timezone: "America/New_York" };
    const page = await openView(browser, await startWorld([sketch]), { hasTouch: true, timezoneId: sketch.timezone });
    await sees(page, "7 runs, in");
    const day = page.locator("details").nth(4);
    await day.locator("summary").tap();
    expect(await day.getByRole("listitem").innerText()).toMatch(/^12:00\s+standup\s*$/);
  });

  test.each(APIS)("on the %s API, every run that Tilde keeps can be reached", async (api) => {
    const world = await startWorld([{ slug: "hourly", cron: "0 * * * *", description: "Looks for urgent tickets" }], {
      api,
    });
    world.failing.add("hourly");
    const sessionId = await world.tick("hourly");
    const firstDay = new Date(world.tilde.state.now).toISOString().slice(0, 10);
    world.failing.clear();
    for (let hour = 0; hour < 44; hour++) await world.tick("hourly");
    const page = await openPage(browser, `${await serveView(world.view)}?routine=hourly`);
    await sees(page, "The last 20 runs: 20 completed");
    const seen = [];
    for (const size of [20, 20, 5]) {
      await page.locator(".history[aria-busy=false]").waitFor();
      seen.push(...(await runs(page).locator("code").allTextContents()));
      expect(await runs(page).count()).toBe(size);
      if (size === 20) await page.getByRole("link", { name: "Older runs" }).click();
    }
    expect([new Set(seen).size, seen.at(-1)]).toEqual([45, sessionId]);
    await page.getByLabel("Go to a day").fill(firstDay);
    await expect.poll(() => runs(page).first().innerText(), { timeout: 10_000 }).toContain("23:00");
  });

  test("a gap in the runs says why", async () => {
    const sketch = { slug: "hourly", cron: "0 * * * *", description: "Looks for urgent tickets" };
    const world = await startWorld([sketch], { switches: { executionsKept: 8 } });
    const pass = (hours) => world.advanceTo(world.tilde.state.now + hours * HOUR_MS);
    await pass(6);
    await world.deploy([{ ...sketch, enabled: false }]);
    await pass(20);
    await world.deploy([sketch]);
    await pass(2);
    world.failing.add("hourly");
    await pass(2);
    world.tilde.state.now += 10 * MINUTE_MS;
    await world.deploy([{ ...sketch, enabled: false }]);
    await pass(5);
    const page = await openPage(browser, `${await serveView(world.view)}?routine=hourly`, {
      timezoneId: "Asia/Kolkata",
    });
    await sees(page, "The last 8 runs");
    await settled(page);
    await inspect(page, "routine");
    expect((await page.locator(".gap").allInnerTexts()).join("\n")).toMatch(
      /switched off.*\n.*changed.*\n.*no earlier run/,
    );
    await world.deploy([sketch]);
    await pass(10);
    await idle(page, world);
    await sees(page, "Tilde keeps no run from before");
  });

  test("a refresh renews a routine's runs with the rest, and clears an old error", async () => {
    const world = await startWorld([{ slug: "a" }]);
    await world.tick("a");
    world.tilde.intercept = ({ operation }) => (operation.includes("executions") ? { status: 500 } : undefined);
    const page = await openPage(browser, `${await serveView(world.view)}?routine=a`);
    await page.locator(".history").getByText("HTTP 500").waitFor();
    await sees(page, "1 routine needs attention");
    world.tilde.intercept = () => undefined;
    await world.tilde.runNow("a").ended;
    await press(page, "Refresh");
    await sees(page, "All routines are healthy");
    expect([await runs(page).count(), await page.getByText("HTTP 500").count()]).toEqual([2, 0]);
  });

  test("a routine whose runs were not read, or not lately, is not plainly healthy", async () => {
    const world = await startWorld(
      Array.from({ length: 30 }, (_, index) => ({ slug: `r${index}`, cron: "0 9 1 1 *" })),
    );
    const { opened, open: answer } = gate();
    world.tilde.intercept = ({ operation }) => (operation.includes("executions") ? opened : undefined);
    const page = await openPage(browser, await serveView(world.view));
    await sees(page, "Still reading the runs of 30 routines");
    expect(await page.locator("main").innerText()).not.toMatch(/healthy/i);
    answer();
    await idle(page, world);
    await sees(page, "All routines are healthy");
    await idle(page, world, 20 * MINUTE_MS);
    await sees(page, "No problem seen");
    await sees(page, "Healthy 20 minutes ago");
  });

  test("names and labels stay text, the environment shows, and a long list comes in number order, a page at a time", async () => {
    const markup = '</script><img src=x onerror="document.title=1">';
    const world = await startWorld([], { settings: { installation: markup, environment: "staging" } });
    world.write(
      Array.from({ length: 120 }, (_, index) => ({ slug: `job-${index * 13}`, labels: { [markup]: markup } })),
    );
    const page = await openView(browser, world);
    await sees(page, `${markup}: ${markup}`);
    await sees(page, "staging");
    expect([await page.locator("img").count(), (await names(page)).length]).toEqual([0, 100]);
    await press(page, "Show more");
    expect(await names(page)).toEqual(Array.from({ length: 120 }, (_, index) => `job-${index * 13}`));
  });
});
