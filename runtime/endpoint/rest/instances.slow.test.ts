import { setTimeout } from "node:timers/promises";
import { Redis } from "ioredis";
import pMap from "p-map";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startRoutine } from "../../../fixtures/testing/agent.js";
import { startProcess } from "../../../fixtures/testing/cli.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { PROGRAMS } from "../../../fixtures/testing/programs.js";
import { tempFolder } from "../../../fixtures/testing/project.js";
import { startRedis } from "../../../fixtures/testing/redis.js";
import { deployTo, startTilde } from "../../../fixtures/testing/tilde.js";
import { redisRunStore } from "../../entries/endpoint.js";

async function startInstance(tilde, ...args) {
  const { child, output, done } = startProcess(
    process.execPath,
    ["--import", "tsx", "fixtures/testing/agent-process.ts", ...args],
    { env: tilde.env },
  );
  onTestFinished(() => child.kill("SIGKILL"));
  const url = await vi.waitFor(() => /^http.*(?=\n)/.exec(output.stdout)[0], { timeout: 60_000 });
  return { url, child, done, sessions: () => output.stdout.match(/(?<=^turn ).*(?=\n)/gm) ?? [] };
}

const PLACES = { files: async () => tempFolder(), Redis: async () => (await startRedis()).url };

for (const [name, open] of Object.entries(PLACES)) {
  describe.skipIf(name === "Redis" && !PROGRAMS["redis-server"])(`on ${name}`, () => {
    test("1,000 ticks, each delivered five times at once to four processes, start 1,000 turns", {
      timeout: 300_000,
    }, async () => {
      const tilde = await startTilde();
      await deployTo(
        tilde,
        manifestOf(
          Array.from({ length: 100 }, (_, index) => ({ slug: `r${index}`, cron: "* * * * *", overlap: "allow" })),
        ),
      );
      tilde.delivery.automatic = false;
      const place = await open();
      const instances = await Promise.all(Array.from({ length: 4 }, () => startInstance(tilde, place)));
      const firings = tilde.advanceTo(tilde.state.now + 10 * 60_000);
      const deliver = ({ turn }, index) =>
        Promise.all([0, 1, 2, 3, 4].map((copy) => tilde.delivery.send(turn, instances[(index + copy) % 4])));
      const replies = await pMap(firings, deliver, { concurrency: 8 });
      expect(
        replies.map((five) =>
          five
            .map(({ status }) => status)
            .sort()
            .join(),
        ),
      ).toEqual(Array(1000).fill("200,202,202,202,202"));
      await vi.waitFor(() =>
        expect(instances.flatMap(({ sessions }) => sessions()).sort()).toEqual(
          firings.map(({ sessionId }) => sessionId).sort(),
        ),
      );
    });

    test("after a process is killed in mid-turn, a redelivery starts nothing, and says that the run failed", async () => {
      const tilde = await startTilde();
      await deployTo(tilde, manifestOf([{ slug: "a", prompt: "Hang." }]));
      const place = await open();
      const first = await startInstance(tilde, place);
      tilde.agent.endpoint_url = first.url;
      const { turn, ended } = tilde.tick("a");
      await vi.waitUntil(() => first.sessions().length, { timeout: 10_000 });
      first.child.kill("SIGKILL");
      await ended;
      const second = await startInstance(tilde, place);
      tilde.agent.endpoint_url = second.url;
      await tilde.delivery.deliver(turn);
      expect([turn.error_message, second.sessions()]).toEqual([expect.stringContaining("failed (abandoned)"), []]);
    });
  });
}

test.skipIf(!PROGRAMS["redis-server"])(
  "a tick whose process died during confirmation, or in onStart, runs when it is delivered a minute later",
  { timeout: 300_000 },
  async () => {
    const cases = Object.values(PLACES).flatMap((open) => ["confirmation", "onStart"].map((step) => [open, step]));
    const play = async ([open, step]) => {
      const [tilde, place] = [await startTilde(), await open()];
      await deployTo(tilde, manifestOf([{ slug: "a" }]));
      const [first, second] = await Promise.all([startInstance(tilde, place, step), startInstance(tilde, place)]);
      tilde.agent.endpoint_url = first.url;
      if (step === "confirmation")
        tilde.intercept = () => {
          first.child.kill("SIGTERM");
          return "hang";
        };
      const { turn, sessionId, ended } = tilde.tick("a");
      await ended;
      tilde.intercept = () => undefined;
      tilde.agent.endpoint_url = second.url;
      expect([turn.status, first.sessions()]).toEqual(["failed", []]);
      await setTimeout(60_000);
      await tilde.delivery.deliver(turn);
      await vi.waitFor(() => expect([turn.status, second.sessions()]).toEqual(["completed", [sessionId]]));
    };
    await Promise.all(cases.map(play));
  },
);

test.skipIf(!PROGRAMS["redis-server"])("a tick that Redis refuses writes for, for a second, runs later", async () => {
  const client = new Redis((await startRedis()).url).on("error", () => {});
  onTestFinished(() => client.disconnect());
  const { tilde, agent } = await startRoutine({ store: redisRunStore(client) });
  const needReplicas = (count) => client.config("SET", "min-replicas-to-write", count);
  tilde.delivery.automatic = false;
  tilde.intercept = () => needReplicas(1).then(() => undefined);
  const { turn } = tilde.tick("a");
  expect((await tilde.delivery.send(turn)).status).toBe(503);
  tilde.intercept = () => undefined;
  await setTimeout(1000);
  await needReplicas(0);
  await tilde.delivery.deliver(turn);
  expect([turn.status, agent.turns.length]).toEqual(["completed", 1]);
});
