import { now, state } from "./state.js";
import { clock, relative } from "./times.js";
import { count, sentences, type Tone } from "./words.js";

export interface Verdict {
  title: string;
  tone: Tone;
  lines: (string | false | undefined)[];
}

/** The page in one sentence. It says "healthy" only of what it has seen, and lately. */
export function verdictOf(): Verdict {
  const { facts, failure } = state;
  if (failure) {
    const isOutage = failure.code === "tilde-unreachable" || failure.code === "tilde-unavailable";
    const isPassing = failure.code === "slow" || failure.code === "asleep";
    const why = sentences(failure.message, failure.hint);
    if (facts) {
      const asOf = Date.parse(facts.asOf);
      const title = `These facts are stale${isOutage ? ": Tilde is unreachable" : ""}`;
      return { title, tone: "warn", lines: [`Tilde was last read ${relative(asOf, now())}, at ${clock(asOf)}.`, why] };
    }
    if (isPassing) return { title: "Asking Tilde…", tone: "warn", lines: [why] };
    const title = isOutage ? "Tilde is unreachable" : "The routines could not be loaded";
    return { title, tone: "bad", lines: [why, isOutage && "Your routines may still be running."] };
  }
  if (!facts) return { title: "Asking Tilde…", tone: "busy", lines: [] };

  const { rows, agentProblems, sourceProblem } = facts;
  const [failing = 0, attention = 0, healthy = 0] = ["failing", "attention", "healthy"].map(
    (health) => rows.filter((row) => row.health === health).length,
  );
  const unread = rows.filter(({ reading }) => reading === "due").length;
  const old = rows.filter(({ reading, health }) => reading === "old" && health === "healthy").length;
  const lines = [
    ...agentProblems,
    sourceProblem && sentences(sourceProblem.message, sourceProblem.hint, "Until then, an edit may not show here."),
    unread > 0 && `Still reading the runs of ${count(unread, "routine")}.`,
    old > 0 && `The runs of ${count(old, "routine")} were not read lately, so a run by hand may not show yet.`,
  ];
  const problems = failing + attention;
  if (agentProblems.length > 0) return { title: "The agent needs attention", tone: "bad", lines };
  if (problems > 0) {
    const title = `${count(problems, "routine")} ${problems === 1 ? "needs" : "need"} attention`;
    return { title, tone: failing > 0 ? "bad" : "warn", lines };
  }
  if (sourceProblem) return { title: "The source needs attention", tone: "warn", lines };
  if (unread > 0) return { title: "Checking…", tone: "busy", lines };
  if (old > 0) return { title: "No problem seen", tone: "good", lines };
  if (healthy > 0) return { title: "All routines are healthy", tone: "good", lines };
  return { title: rows.length > 0 ? "Every routine is switched off" : "No routines yet", tone: "quiet", lines };
}
