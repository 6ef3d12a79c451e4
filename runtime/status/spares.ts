// Whether the agent drops a cover's spare firings, as only a wrapper that knows the cadence can.
import type { RunRecord } from "../scheduler/scheduler.js";
import type { Records } from "./records.js";
import type { Run } from "./run.js";
import { firingOf, lastSpareOf, PATIENCE_MS } from "./ticks.js";

/** How many spares are read in search of one that reached the agent. */
const READ = 3;

/** The latest spare that reached the agent, if the agent ran it. */
export async function undroppedSpare(records: Records): Promise<Run | undefined> {
  for (const spare of (await latestSpares(records)).slice(0, READ)) {
    const run = await records.read(spare);
    const fired = firingOf(records.entry, spare)?.time.toISOString();
    // Only our wrapper lets a late firing run for a later tick.
    if (run.skipped === "not-due" || run.scheduledAt !== fired) return undefined;
    if (hasRun(run)) return run;
  }
  return undefined;
}

async function latestSpares(records: Records): Promise<RunRecord[]> {
  const { entry, now } = records;
  const sparesIn = ({ listed }: Records): RunRecord[] => listed.filter((record) => firingOf(entry, record)?.isSpare);
  const seen = sparesIn(records);
  const last = seen.length === 0 && !records.isAll ? lastSpareOf(entry, now) : undefined;
  const oldest = records.listed.at(-1)?.startedAt;
  if (!last || !oldest || last > oldest) return seen;
  // A frequent routine's spares come once a day, far behind its latest runs.
  const older = records.before(new Date(last.getTime() + PATIENCE_MS), 10);
  await older.listMore();
  return sparesIn(older);
}

/** One that failed may never have arrived, and a lost spare is no failure. If it did run, the due ticks fail too. */
function hasRun({ status, turnId }: Run): boolean {
  if (status === "unknown") return turnId !== undefined;
  return status === "completed" || status === "timed-out" || status === "needs-interaction";
}
