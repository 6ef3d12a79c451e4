// The main paths, on both of Tilde's APIs. The *.slow.test.ts files beside this one have the rest.
import { afterAll, describe, expect, test } from "vitest";
import { PROGRAMS } from "../../fixtures/testing/programs.js";
import { idle, launchChromium, names, openView, rowOf, runButton, sees } from "../../fixtures/testing/view.js";
import { APIS, startWorld } from "../../fixtures/testing/world.js";

const browser = PROGRAMS.Chromium && (await launchChromium());
afterAll(() => browser?.close());

describe.skipIf(!browser).each(APIS)("on the %s API", (api) => {
  test("a page left open shows a failure and an outage by itself, and a routine's page has its runs", async () => {
    const world = await startWorld(
      [
        { slug: "a", cron: "0 9 1 1 *" },
        { slug: "digest", description: "Sums up the tickets" },
      ],
      { api },
    );
    await world.tick("digest");
    const page = await openView(browser, world);
    await sees(page, "All routines are healthy");

    world.failing.add("digest");
    const sessionId = await world.tick("digest");
    await idle(page, world);
    await sees(page, "1 routine needs attention");
    expect(await names(page)).toEqual(["digest", "a"]);
    expect(await rowOf(page, "digest").innerText()).toContain(sessionId);

    world.tilde.intercept = () => "drop";
    await idle(page, world);
    await sees(page, "These facts are stale: Tilde is unreachable");
    world.tilde.intercept = () => undefined;
    await idle(page, world);
    await sees(page, "1 routine needs attention");

    await rowOf(page, "digest").getByRole("link").click();
    await page.reload();
    await sees(page, "The last 2 runs: 1 completed, 1 failed");
    await sees(page, "Sums up the tickets");
  });

  test("Run now is one turn through a lost reply, a reload and another instance of the server", async () => {
    const world = await startWorld([{ slug: "a" }], { api });
    const finish = world.hold();
    const page = await openView(browser, world);
    await page.route(/routines-call=run/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await runButton(page, "a").dblclick();
    await sees(page, "May have started");

    world.restart();
    await page.reload();
    await sees(page, "Started by hand");
    await runButton(page, "a").click();
    await sees(page, "Your run.");
    finish();
    await rowOf(page, "a").getByRole("status").getByText("Completed").waitFor();
    expect(world.turns).toEqual(["a manual"]);
  });
});
