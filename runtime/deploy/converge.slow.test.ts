import fc from "fast-check";
import { expect, test } from "vitest";
import { PROFILES } from "../../fixtures/rest-simulator/switches.js";
import { manifestOf } from "../../fixtures/testing/manifest.js";
import { deployTo, startTilde } from "../../fixtures/testing/tilde.js";
import { RoutineError } from "../base/errors.js";

const slug = fc.constantFrom("a", "b", "c", "d/e");
const source = fc.uniqueArray(
  fc.record({
    slug,
    cron: fc.constantFrom("0 9 * * 1-5", "*/5 * * * *"),
    prompt: fc.constantFrom("One.", "Two."),
    enabled: fc.boolean(),
  }),
  { selector: (routine) => routine.slug },
);
const faults = fc.array(
  fc.constantFrom(
    undefined,
    undefined,
    "drop",
    "lose-reply",
    { status: 429 },
    { status: 500 },
    { status: 200, body: "<html>" },
  ),
  { maxLength: 12 },
);
const DRIFTS = [
  (routine) => Object.assign(routine, { enabled: !routine.enabled }),
  (routine) => Object.assign(routine, { instruction: "Edited." }),
  (routine) => Object.assign(routine.triggers[0], { schedule: "1 1 * * 1" }),
  (routine) => Object.assign(routine.triggers[0], { enabled: false }),
];
const event = fc.oneof(
  fc.record({
    sources: fc.array(source, { minLength: 1, maxLength: 2 }),
    faults,
    prune: fc.boolean(),
    interruptAt: fc.option(fc.nat(8)),
  }),
  fc.record({ slug, drift: fc.nat(DRIFTS.length) }),
);

test.each(PROFILES)("with the %s switches, one clean deploy converges after any history", async (_name, switches) => {
  const tilde = await startTilde({ switches });
  const history = async (events, last) => {
    tilde.state.routines.clear();
    await deployTo(tilde, manifestOf([{ slug: "theirs" }], { installation: "other" }));
    const strangers = [
      tilde.routine("theirs").id,
      tilde.add({ name: "stranger", metadata: { openbot_routine: { installation: "my-agent", slug: "a" } } }).id,
    ];
    tilde.calls = [];
    for (const { sources, faults, prune, interruptAt, slug, drift } of events) {
      const target = [...tilde.state.routines.values()].find(({ name }) => name === slug);
      if (target && DRIFTS[drift]) tilde.edit(slug, DRIFTS[drift]);
      else if (target) tilde.state.routines.delete(target.id);
      if (!sources) continue;
      const interrupt = new AbortController();
      let calls = 0;
      tilde.intercept = () => {
        if (calls === interruptAt) interrupt.abort(new RoutineError("interrupted", ""));
        return faults[calls++];
      };
      const results = await Promise.allSettled(
        sources.map((list) => deployTo(tilde, manifestOf(list), { prune, signal: interrupt.signal })),
      );
      for (const { reason } of results)
        if (reason && reason.name !== "AbortError") expect(reason).toBeInstanceOf(RoutineError);
      // A write that was abandoned may still be on its way.
      if (interrupt.signal.aborted) await new Promise((resolve) => setTimeout(resolve, 20));
    }
    tilde.intercept = () => undefined;
    const clean = () => deployTo(tilde, manifestOf(last), { prune: true, resume: true, allowEmpty: true });
    expect((await clean()).ok).toBe(true);
    expect(tilde.writes.filter(({ routineId }) => strangers.includes(routineId))).toEqual([]);
    const ours = [...tilde.state.routines.values()].filter(({ id }) => !strangers.includes(id));
    const live = ({ name, instruction, enabled, triggers }) =>
      `${name} ${instruction.split("\n")[0]} ${enabled && triggers[0].enabled} ${triggers.length} ${triggers[0].schedule.includes("55")}`;
    expect(ours.map(live).sort()).toEqual(
      last.map(({ slug, prompt, enabled, cron }) => `${slug} ${prompt} ${enabled} 1 ${cron.startsWith("*/5")}`).sort(),
    );
    tilde.calls = [];
    await clean();
    expect(tilde.writes).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(fc.array(event, { maxLength: 6 }), source, history), { numRuns: 50 });
});
