// Whether the agent drops a cover's spare firings, as only a wrapper that knows the cadence can.
import type { RunRecord } from "../scheduler/scheduler.js";
import type { Records } from "./records.js";
import { isLost, type Run } from "./run.js";
import { firingOf, lastSpareOf, PATIENCE_MS } from "./ticks.js";

/** How many spares are read in search of one that reached the agent. */
const READ = 3;

/** The latest spare that reached the agent, if the agent did not drop it. */
export async function undroppedSpare(records: Records): Promise<Run | undefined> {
  // A failure with no word from our wrapper may be a crash, so an earlier spare that was dropped speaks for the agent.
  let failed: Run | undefined;
  for (const spare of (await latestSpares(records)).slice(0, READ)) {
    const run = await records.read(spare);
    if (run.skipped === "not-due" || (await ranForTick(records, spare, run))) return undefined;
    if (isLost(run) || run.status === "running") continue;
    if (run.status !== "failed" && run.status !== "cancelled") return failed ?? run;
    failed ??= run;
  }
  return failed;
}

/** Only our wrapper lets a late firing run for another time than its own, and never for a tick that has had its run. */
async function ranForTick(records: Records, spare: RunRecord, { scheduledAt }: Run): Promise<boolean> {
  const tickOf = (record: RunRecord): string | undefined => firingOf(records.entry, record)?.time.toISOString();
  if (scheduledAt === tickOf(spare)) return false;
  const own = records.listed.find((record) => tickOf(record) === scheduledAt);
  return !own || (await records.read(own)).status !== "completed";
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
