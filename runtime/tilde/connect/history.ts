// Tilde lists threads in the order of their ids, so the newest runs are found by searching titles, span by span.
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { DAY_MS, MINUTE_MS } from "../../base/time.js";
import { parseCron } from "../../cadence/parse.js";
import type { Deployed, RunPage, RunQuery, RunRecord } from "../../scheduler/scheduler.js";
import { type Chat, isAgentAlone, readThread, searchThreads, threadWithRun } from "./chat.js";
import { PAGE_SIZE } from "./pages.js";
import { remoteOf } from "./routine.js";
import { ALL_TIME, isSmallest, partsOf } from "./spans.js";
import { type Title, titleQuery, titleReader } from "./title.js";

/** A manual run's time is Tilde's only to within a few seconds. */
const SLACK_MS = MINUTE_MS;

interface Found extends Title {
  threadId: string;
  isAlone: boolean;
}

export async function listRuns(chat: Chat, routine: Deployed, query: RunQuery): Promise<RunPage> {
  const { found, searchedFrom, isAll } = await search(chat, routine, query);
  const runs = [
    ...(await withoutTwins(chat, withoutImitations(found), query.signal)).map(recordOf),
    ...(await untitledRun(chat, routine, found, searchedFrom, query)),
  ];
  const isManual = ({ trigger }: RunRecord): number => Number(trigger === "manual");
  return { runs: runs.sort((a, b) => +b.startedAt - +a.startedAt || isManual(b) - isManual(a)), isAll };
}

/**
 * Goes back from the newest span. A span is split if it should hold far more runs than are needed, or turns out to
 * overflow a page. Where the cron has proved a poor guide, a span is searched whole first, so a long gap costs one call.
 */
async function search(
  chat: Chat,
  routine: Deployed,
  { count, before, now, signal }: RunQuery,
): Promise<{ found: Found[]; searchedFrom: number; isAll: boolean }> {
  const { createdAt } = remoteOf(routine);
  const readTitle = titleReader(routine.name);
  const first = (createdAt ? timestampMs(createdAt) : 0) - SLACK_MS;
  const last = Math.max(+now, +chat.client.now(), +(routine.lastFiredAt ?? 0)) + SLACK_MS;
  const end = before?.getTime() ?? Number.POSITIVE_INFINITY;
  const rate = firingsPerMs(routine.cron);
  const worthOneSearch = Math.min(Math.max(3 * count, 40), 0.9 * PAGE_SIZE);
  const found: Found[] = [];
  const spans = [ALL_TIME];
  let trustsCron = routine.enabled && routine.lastFiredAt !== undefined;
  let searchedFrom = last;

  for (let span = spans.pop(); span; span = found.length < count ? spans.pop() : undefined) {
    const expected = rate * (Math.min(span.end, last) - Math.max(span.start, first));
    const page =
      trustsCron && expected > worthOneSearch && !isSmallest(span)
        ? undefined
        : await searchThreads(
            chat,
            titleQuery(routine.name, span.prefix),
            signal,
            isSmallest(span) ? undefined : PAGE_SIZE,
          );
    if (!page || page.hasMore) {
      spans.push(...partsOf(span, first, Math.min(last, end - 1)));
      continue;
    }
    const [from, to] = [Math.max(span.start, first), Math.min(span.end, end, last)];
    for (const thread of page.items) {
      const title = readTitle(thread.title);
      if (title && +title.time >= from && +title.time < to)
        found.push({ ...title, threadId: thread.id, isAlone: isAgentAlone(thread) });
    }
    if (expected >= 3) trustsCron = page.items.length >= expected / 3;
    searchedFrom = span.start;
  }
  return { found, searchedFrom, isAll: spans.length === 0 };
}

/** On average. */
function firingsPerMs(cron: string | undefined): number {
  if (cron === undefined) return 0;
  const { minutes, hours, days, months, weekdays } = parseCron(cron);
  return (minutes.length * hours.length * (days.length / 31) * (months.length / 12) * (weekdays.length / 7)) / DAY_MS;
}

/** A person can give a thread any title. One that a person is in gives way to one of the same time that none is in. */
function withoutImitations(found: Found[]): Found[] {
  const proven = new Set(found.filter(({ isAlone }) => isAlone).map(({ time }) => +time));
  return found.filter(({ isAlone, time }) => isAlone || !proven.has(+time));
}

/** One entry for each idempotency key, although callers that raced may each have opened a thread. */
async function withoutTwins(chat: Chat, found: Found[], signal: AbortSignal | undefined): Promise<Found[]> {
  const groups = new Map<string, Found[]>();
  for (const run of found) {
    const key = run.token ?? run.threadId;
    groups.set(key, [...(groups.get(key) ?? []), run]);
  }
  const chosen: Found[] = [];
  for (const twins of groups.values()) {
    const id =
      twins.length > 1 &&
      (await threadWithRun(
        chat,
        twins.map(({ threadId }) => threadId),
        signal,
      ));
    chosen.push(twins.find(({ threadId }) => threadId === id) ?? (twins[0] as Found));
  }
  return chosen;
}

/** The latest firing, if its title cannot be searched for: a signal's has no time, and a person can rename a thread. */
async function untitledRun(
  chat: Chat,
  routine: Deployed,
  found: Found[],
  searchedFrom: number,
  { before, signal }: RunQuery,
): Promise<RunRecord[]> {
  const { lastThreadId: threadId, trigger } = remoteOf(routine);
  const time = routine.lastFiredAt;
  if (!threadId || !time || +time < searchedFrom || (before && time >= before)) return [];
  if (found.some((run) => run.threadId === threadId)) return [];
  const title = (await readThread(chat, threadId, false, signal))?.session?.thread?.title;
  if (title === undefined || titleReader(routine.name)(title)) return [];
  const isEvent = trigger?.kind.case !== "cron" || title.trimEnd().endsWith(titleQuery(routine.name).trimEnd());
  return [{ ...recordOf({ threadId, time, token: undefined }), trigger: isEvent ? "event" : "schedule" }];
}

function recordOf({ threadId, time, token }: Omit<Found, "isAlone">): RunRecord {
  return {
    trigger: token ? "manual" : "schedule",
    startedAt: time,
    sessionId: threadId,
    invocationId: undefined,
    kept: undefined,
  };
}
