// Which of a session's turns says how its run ended. People chat there too, and events may share one session.
import { parseEnding, UNAVAILABLE_CODE } from "../../model/ending.js";
import type { Execution, Turn } from "./records.js";

/** The turns from an execution's own on. An event's end where the next event's begin. */
export function turnsOf({ signalDeliveryId, startedAt }: Execution, session: Turn[]): Turn[] {
  if (!signalDeliveryId) return session;
  const opens = ({ kind }: Turn): boolean => kind === "firing";
  const distance = ({ createdAt }: Turn): number => Math.abs(createdAt.getTime() - startedAt.getTime());
  const [own] = session.filter(opens).sort((a, b) => distance(a) - distance(b));
  if (!own) return session;
  const rest = session.slice(session.indexOf(own) + 1);
  const next = rest.findIndex(opens);
  return [own, ...(next === -1 ? rest : rest.slice(0, next))];
}

/** The firing, or the last later turn that took its run on. */
export function decidingTurn([first, ...rest]: Turn[]): Turn | undefined {
  if (!first) return undefined;
  let turn = first;
  let hasChatted = false;
  for (const later of rest) {
    const { reason } = parseEnding(later.errorText ?? "") ?? {};
    // A marker that a person typed is refused, which says nothing of the run.
    if (later.kind === "chat" || reason === "not-a-run" || reason === "unknown-routine") hasChatted = true;
    else if (replaces(later, turn, hasChatted)) turn = later;
  }
  return turn;
}

function replaces(later: Turn, turn: Turn, hasChatted: boolean): boolean {
  const [ending, earlier] = [later, turn].map(({ errorText }) => parseEnding(errorText ?? ""));
  const isCompleted = turn.status === "completed" && !turn.errorText;
  if (later.kind === "firing") {
    // A redelivery runs only if the first never started. Otherwise it can only name the failure.
    const neverStarted = turn.errorText?.includes(UNAVAILABLE_CODE) === true || earlier?.reason === "unavailable";
    return neverStarted || (ending !== undefined && !earlier && !isCompleted);
  }
  if (earlier?.status === "skipped" || earlier?.status === "needs-interaction") return false;
  if (later.kind === "reminder" && isCompleted) return false;
  // A stop or an overlap kept the handler from running, so the run stands as it did.
  if (ending) return ending.status !== "skipped" || ending.reason === "declined";
  return !hasChatted;
}
