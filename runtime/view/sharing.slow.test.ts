// No routine and no reader keeps another's facts from being read.
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { startWorld } from "../../fixtures/testing/world.js";
import { MINUTE_MS } from "../base/time.js";
import { Line } from "./line.js";

const many = (name, length, cron) => Array.from({ length }, (_, index) => ({ slug: `${name}${index}`, cron }));

async function start(sketches) {
  const world = await startWorld(sketches);
  const ask = async (query = "") => {
    const url = `http://control.example/?routines-call=overview&${query}`;
    return (await world.view(new Request(url, { headers: { "x-routines-view": "1" } }))).json();
  };
  while ((await ask()).rows.some(({ reading }) => reading === "due"));
  /** Each round has one request, as when Tilde is too slow for the page to catch up between two. */
  const firstAfter = async (minutes) => {
    for (let minute = 1; minute < minutes; minute++) {
      await world.advanceTo(world.tilde.state.now + MINUTE_MS);
      await ask();
    }
    await world.advanceTo(world.tilde.state.now + MINUTE_MS);
    return (await ask()).rows[0];
  };
  return { world, firstAfter };
}

test("frequent routines do not use up the sweep, which finds a run by hand that failed", async () => {
  const { world, firstAfter } = await start([...many("often", 8, "* * * * *"), ...many("rare", 9, "0 9 1 1 *")]);
  world.failing.add("rare8");
  await world.tilde.runNow("rare8").ended;
  expect(await firstAfter(3)).toMatchObject({ slug: "rare8", health: "failing" });
});

test("when more routines fire than can be read, one that fired earlier has its turn", async () => {
  const { world, firstAfter } = await start([...many("often", 25, "* * * * *"), ...many("rare", 6, "11 0 * * *")]);
  world.failing.add("rare5");
  await world.advanceTo(world.tilde.state.now + MINUTE_MS);
  // A request then has time for one batch.
  world.tilde.intercept = ({ operation }) => (operation.includes("executions") ? setTimeout(850) : undefined);
  expect(await firstAfter(2)).toMatchObject({ slug: "rare5", health: "failing" });
});

test("a read that hangs is given up on, although other readers' calls keep coming", async () => {
  const line = new Line({ timing: { timeoutMs: 100 } });
  let isOver = false;
  const busy = line.use(async (signal) => {
    for (let calls = 0; calls < 200 && !isOver; calls++)
      await setTimeout(10).then(() => line.remote.timing.onTry(1, signal));
    return isOver && !signal.aborted;
  });
  await expect(line.use((signal) => setTimeout(MINUTE_MS, undefined, { signal }))).rejects.toThrow("did not answer");
  isOver = true;
  expect(await busy).toBe(true);
});
