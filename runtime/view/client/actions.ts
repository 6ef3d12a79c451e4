// What a reader can do.
import type { StartedRun } from "../../scheduler/scheduler.js";
import { type Address, readAddress, urlOf } from "./address.js";
import { call } from "./api.js";
import { isUnderWay, record, storedAttempts } from "./attempts.js";
import { refresh } from "./poll.js";
import { PAGE_ROWS, state, update } from "./state.js";

const RUN_TIMEOUT_MS = 20_000;

/** What the reader has agreed to: a routine that differs from its source, or one that is already running. */
export interface Consent {
  deployed?: "true";
  again?: "true";
}

export async function runNow(slug: string, consent: Consent = {}): Promise<void> {
  if (isUnderWay(state.attempts.get(slug))) return;
  const unsure = [state.attempts.get(slug), storedAttempts().get(slug)].find((each) => each?.phase === "unsure");
  // Not randomUUID, which a page on plain http lacks.
  const key = unsure?.key ?? crypto.getRandomValues(new Uint32Array(4)).join("-").padEnd(16, "0");
  const at = Date.now();
  record(slug, { at, key, phase: "sending" });
  const parameters = { slug, key, ...(unsure && { again: "true" }), ...consent };
  const reply = await call<StartedRun>("run", parameters, RUN_TIMEOUT_MS);
  if (!reply.failure) record(slug, { at, key, phase: "started", run: reply.value, outcome: { status: "running" } });
  else if (reply.failure.notStarted && !unsure) record(slug, { at, key, phase: "refused", failure: reply.failure });
  else record(slug, { at, key, phase: "unsure", failure: reply.failure });
  await refresh("same");
}

export function setFilter(filter: string): void {
  const address = { ...state.address, filter };
  update({ address, held: undefined, rowsShown: PAGE_ROWS });
  history.replaceState(null, "", urlOf(address));
}

export function go(address: Address): void {
  const isNewPage = address.routine !== state.address.routine;
  history.pushState(null, "", urlOf(address));
  followAddress();
  if (isNewPage) scrollTo(0, 0);
}

/** Shows what the address now says, and tells a keyboard or screen reader where it has arrived. */
export function followAddress(): void {
  const [from, address] = [state.address, readAddress()];
  update({ address, held: undefined });
  if (address.routine && (address.routine !== from.routine || address.before !== from.before)) refresh("same");
  if (address.routine === from.routine) return;
  const arrival = address.routine ? "#routine" : `[data-slug="${CSS.escape(from.routine ?? "")}"] a`;
  document.querySelector<HTMLElement>(arrival)?.focus({ preventScroll: true });
}
