// Keeps the facts fresh while the page is visible. Only the latest request counts, and each plans the next.
import { type Failure, type Overview, REFRESH_MS } from "../protocol.js";
import { call } from "./api.js";
import { followedRuns, isUnderWay, reviewed } from "./attempts.js";
import { state, update } from "./state.js";

/** Which list of routines will do: one read now, any newer than the page's, or the page's own. */
type Want = "fresh" | "newer" | "same";

const SLOW_MS = 5000;
/** The first pause between looks at a run of the reader's own. It grows with the run's age. */
const FOLLOW_MS = 500;
const GIVE_UP_MS = 60_000;
const SLOW: Failure = { code: "slow", message: "Tilde, or the server behind this page, is slow to answer." };
const ASLEEP: Failure = { code: "asleep", message: "The page was hidden or asleep, and is asking again." };

let latest: AbortController | undefined;
let next: ReturnType<typeof setTimeout> | undefined;
let failuresInARow = 0;

export async function refresh(want: Want = "fresh"): Promise<void> {
  clearTimeout(next);
  latest?.abort();
  const request = new AbortController();
  latest = request;
  const [{ facts: old, address }, askedAt] = [state, Date.now()];
  update({ isAsking: want === "fresh", failure: hasSlept() ? ASLEEP : state.failure });
  const slow = setTimeout(
    () => latest === request && update({ failure: state.failure ?? SLOW }),
    // Tilde lists a hundred routines a call, so a list of many thousands is always slow.
    SLOW_MS + (old?.rows.length ?? 0),
  );
  const since = old && want !== "fresh" ? Date.parse(old.asOf) + Number(want === "newer") : undefined;
  const followed = followedRuns();
  const reply = await call<Overview>(
    "overview",
    {
      since: since?.toString(),
      quick: old ? undefined : "true",
      slug: address.routine,
      before: address.before,
      follow: followed.length > 0 ? JSON.stringify(followed) : undefined,
    },
    GIVE_UP_MS,
    request,
  );
  clearTimeout(slow);
  if (latest !== request) return;
  if (reply.failure) {
    update({ isAsking: false, failure: reply.failure });
    return plan("newer", Math.min(SLOW_MS * 2 ** failuresInARow++, REFRESH_MS));
  }
  // Only a machine that slept lets a request last so long, and the reply may be from before.
  if (Date.now() - askedAt > GIVE_UP_MS) return refresh("newer");
  const facts = reply.value;
  failuresInARow = 0;
  update({ isAsking: false, failure: undefined, facts, receivedAt: Date.now(), attempts: reviewed(facts) });
  plan(...nextStep(facts, old));
}

/** Whether the facts have grown old with nothing yet to say so. */
function hasSlept(): boolean {
  return state.facts !== undefined && !state.failure && Date.now() - state.receivedAt > 2 * REFRESH_MS;
}

function nextStep(facts: Overview, old: Overview | undefined): [Want, delayMs: number] {
  const untilOld = Math.max(FOLLOW_MS, REFRESH_MS - (Date.parse(facts.now) - Date.parse(facts.asOf)));
  const unread = ({ rows }: Overview): number => rows.filter(({ reading }) => reading === "due").length;
  // A server that keeps nothing between requests makes no headway, and must not be asked without a pause.
  if (!old || (unread(facts) > 0 && (!old.weeks || unread(facts) < unread(old) || unread(old) === 0)))
    return ["same", 0];
  const pauses = [...state.attempts.values()].filter(isUnderWay).map(({ at }) => FOLLOW_MS + (Date.now() - at) / 5);
  const pause = Math.min(...pauses, unread(facts) > 0 ? REFRESH_MS / 2 : untilOld);
  return pause < untilOld ? ["same", pause] : ["newer", untilOld];
}

function plan(want: Want, delayMs: number): void {
  next = setTimeout(() => document.hidden || refresh(want), delayMs);
}

export function keepFresh(): void {
  // Coming back to a tab fires two of these at once.
  const wake = (): unknown => document.hidden || state.isAsking || refresh();
  document.addEventListener("visibilitychange", wake);
  addEventListener("focus", wake);
  addEventListener("online", wake);
  // A sleeping machine's timers stand still, and no event tells of its waking. A hidden tab's title must not stay green.
  setInterval(() => hasSlept() && (document.hidden ? update({ failure: ASLEEP }) : refresh("newer")), 1000);
  refresh();
}
