// Run now never claims what it does not know.
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { gate, NEVER } from "../../fixtures/testing/agent.js";
import { PROGRAMS } from "../../fixtures/testing/programs.js";
import {
  idle,
  inspect,
  launchChromium,
  openPage,
  openView,
  rowOf,
  runButton,
  sees,
  serveView,
  settled,
} from "../../fixtures/testing/view.js";
import { APIS, startWorld } from "../../fixtures/testing/world.js";

const browser = PROGRAMS.Chromium && (await launchChromium());
afterAll(() => browser?.close());

const RUN = /routines-call=run/;
const says = (page, text) => rowOf(page, "a").getByRole("status").getByText(text).waitFor();
const press = (page) => runButton(page, "a").click();

async function start(api) {
  const world = await startWorld([{ slug: "a" }], { api });
  return { world, page: await openView(browser, world) };
}

describe.skipIf(!browser)("in Chromium", () => {
  test.each(APIS)(
    "on the %s API, a live run shows after a reload and to others, who must ask for a second",
    async (api) => {
      const { world, page } = await start(api);
      const finish = world.hold();
      await press(page);
      await says(page, "Running");
      await page.reload();
      await says(page, "Running");
      await runButton(page, "a").click({ force: true });

      world.restart();
      const other = await openView(browser, world);
      await sees(other, "Started by hand");
      await press(other);
      await says(other, "Start another run");
      if (api === "REST") await inspect(other, "running");
      finish();
      await says(page, "Completed");
      await idle(other, world);
      await other.getByText("Start another run").waitFor({ state: "detached" });
      expect(world.turns).toEqual(["a manual"]);
    },
  );

  test.each(APIS)("on the %s API, a press after a lost reply and a deploy is a new run", async (api) => {
    const { world, page } = await start(api);
    await page.route(RUN, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page);
    await says(page, "May have started");
    await vi.waitFor(() => expect(world.finished).toBe(1), { timeout: 20_000 });
    await world.deploy([{ slug: "a", prompt: "Something else." }]);
    await press(page);
    await says(page, "Completed");
    expect(world.turns).toHaveLength(2);
  });

  test("a press that a proxy sends twice is one run, and is not called not started", async () => {
    const { world, page } = await start("Connect");
    const finish = world.hold();
    await page.route(RUN, (route) => route.fetch().then(() => route.continue()));
    await press(page);
    await says(page, "Start another run");
    expect(await rowOf(page, "a").innerText()).not.toContain("Not started");
    finish();
    await vi.waitFor(() => expect(world.turns).toEqual(["a manual"]));
  });

  test("a refusal for a run that the page had not seen shows that run, and ends with it", async () => {
    const { world, page } = await start();
    const finish = world.hold();
    const { ended } = world.tilde.runNow("a");
    await vi.waitFor(() => expect(world.turns).toHaveLength(1), { timeout: 20_000 });
    await press(page);
    await sees(page, "Started by hand");
    await says(page, "Was already running");
    finish();
    await ended;
    await idle(page, world);
    await page.getByText("Was already running").waitFor({ state: "detached" });
  });

  test("it asks first if Tilde will not say whether a run is live", async () => {
    const { world, page } = await start();
    world.tilde.intercept = ({ operation }) => (operation.includes("executions") ? { status: 500 } : undefined);
    await press(page);
    await says(page, "one may be live");
    expect(world.turns).toEqual([]);
    world.tilde.intercept = () => undefined;
    await page.getByRole("button", { name: "Run it anyway" }).click();
    await vi.waitFor(() => expect(world.turns).toEqual(["a manual"]), { timeout: 20_000 });
  });

  test("a tab that opened during another's press learns how it went, and its own press is a new run", async () => {
    const world = await startWorld([{ slug: "a" }]);
    const [url, context] = [await serveView(world.view), await browser.newContext()];
    onTestFinished(() => context.close());
    const [page, other, reply] = [await context.newPage(), await context.newPage(), gate()];
    await page.route(RUN, (route) => reply.opened.then(() => route.continue()));
    await page.goto(url);
    await press(page);
    await other.goto(url);
    await says(other, "May have started");
    reply.open();
    await says(page, "Completed");
    await other.getByRole("button", { name: "Refresh" }).click();
    await says(other, "Completed");
    await press(other);
    await vi.waitFor(() => expect(world.turns).toHaveLength(2), { timeout: 20_000 });
  });

  test("with storage blocked, a lost reply and another press are one run, and the next press is a new one", async () => {
    const { world, page } = await start();
    await page.evaluate(`Object.defineProperty(window, "localStorage", { get() { throw new Error("Blocked"); } }); 0`);
    await page.route(RUN, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page);
    await says(page, "May have started");
    await press(page);
    await says(page, "Completed");
    expect(world.turns).toHaveLength(1);
    await press(page);
    await vi.waitFor(() => expect(world.turns).toHaveLength(2), { timeout: 20_000 });
  });

  test("a run is not taken for that of another routine which later has the same slug and address", async () => {
    const [first, second] = [await startWorld([{ slug: "a" }]), await startWorld([{ slug: "a" }], { api: "Connect" })];
    let world = first;
    const page = await openPage(browser, await serveView((request) => world.view(request)));
    const finish = first.hold();
    await press(page);
    await says(page, "Running");
    world = second;
    await page.reload();
    await settled(page);
    expect(await rowOf(page, "a").getByRole("status").innerText()).toBe("");
    finish();
  });

  test.each([
    ["Tilde loses every reply", ({ world }) => world.tilde.failNext("automations-run", ...Array(5).fill("lose-reply"))],
    [
      "Tilde loses a reply, then refuses",
      ({ world }) => world.tilde.failNext("automations-run", "lose-reply", { status: 403 }),
    ],
    [
      "a gateway fails",
      ({ page }) =>
        page.route(
          RUN,
          (route) => route.fetch().then(() => route.fulfill({ status: 502, json: { error: { code: "x" } } })),
          { times: 1 },
        ),
    ],
    [
      "the request hangs",
      ({ page }) =>
        page.route(
          RUN,
          (route) =>
            route
              .fetch()
              .then(() => page.clock.fastForward(20_000))
              .then(() => NEVER),
          { times: 1 },
        ),
    ],
  ])("when %s, it may have started, and another press starts no second run", async (name, fail) => {
    const { world, page } = await start();
    await fail({ world, page });
    await press(page);
    await says(page, "May have started");
    if (name.includes("every")) await inspect(page, "unsure");
    await press(page);
    await says(page, "Completed");
    expect([world.tilde.runs.size, world.turns]).toEqual([1, ["a manual"]]);
  });

  test.each([
    ["false", () => false],
    ["a redirect", ({ url }) => Response.redirect(new URL("/sign-in", url))],
    ["JSON", () => Response.json({ error: "expired" }, { status: 401 })],
    ["a sign-in page", () => new Response("<form></form>", { headers: { "content-type": "text/html" } })],
  ])("when authorize gives %s during a run, the page says to sign in, and then finds the run", async (name, refuse) => {
    const { world, page } = await start();
    const finish = world.hold();
    await press(page);
    await says(page, "Running");
    world.authorize = refuse;
    await sees(page, "You are no longer signed in");
    expect(await rowOf(page, "a").innerText()).not.toContain("Running");
    if (name === "false") await inspect(page, "signed-out");
    finish();
    world.authorize = () => true;
    await page.reload();
    await says(page, "Completed");
    expect(world.turns).toHaveLength(1);
  });

  test("a press when signed out starts nothing, and a visit gets a page that says to sign in", async () => {
    const { world, page } = await start();
    world.authorize = () => false;
    await press(page);
    await says(page, "Not started");
    await page.getByRole("button", { name: "Sign in again" }).click();
    await sees(page, "Sign in again, then reload this page");
    await inspect(page, "forbidden");
    expect(world.turns).toEqual([]);
  });

  test("it asks before it runs what differs from the source, and a deploy clears the refusal", async () => {
    const { world, page } = await start();
    const edit = async (prompt) => {
      world.write([{ slug: "a", prompt }]);
      await page.getByRole("button", { name: "Refresh" }).click();
      await sees(page, "Pending");
      await press(page);
      await says(page, "Not started");
    };
    await edit("New.");
    await inspect(page, "refused");
    await world.deploy([{ slug: "a", prompt: "New." }]);
    await idle(page, world);
    await sees(page, "All routines are healthy");
    expect([await page.getByText("Not started").count(), world.turns]).toEqual([0, []]);
    await edit("Newer.");
    await page.getByRole("button", { name: "Run the deployed version" }).click();
    await says(page, "Completed");
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Run now");
  });
});
