import type { Outcome } from "../../model/outcome.js";
import type { StartedRun } from "../../scheduler/scheduler.js";
import type { Failure, Overview } from "../protocol.js";
import type { Address } from "./address.js";

/** A press of Run now. The next press has the same `key` if this one may have started a run unseen. */
export type Attempt = { at: number; key: string } & (
  | { phase: "sending" }
  | { phase: "unsure"; failure: Failure }
  | { phase: "refused"; failure: Failure; grounds?: string }
  | { phase: "started"; run: StartedRun; outcome: Outcome }
);

/** All that the page knows. It is drawn from this, and from nothing else. */
export interface State {
  address: Address;
  facts: Overview | undefined;
  /** When the facts came, by the reader's clock. */
  receivedAt: number;
  /** Why there are no facts, or why they are stale. */
  failure: Failure | undefined;
  isAsking: boolean;
  attempts: ReadonlyMap<string, Attempt>;
  /** The slugs in the list, in the order in which they stay while someone is using it. */
  held: string[] | undefined;
  rowsShown: number;
  /** The days of the week that list all their routines. */
  daysInFull: number[];
}

export const PAGE_ROWS = 100;

export let state: State = {
  address: { filter: "" },
  facts: undefined,
  receivedAt: 0,
  failure: undefined,
  isAsking: false,
  attempts: new Map(),
  held: undefined,
  rowsShown: PAGE_ROWS,
  daysInFull: [],
};

let draw = (): void => {};

export function onUpdate(listener: () => void): void {
  draw = listener;
}

export function update(change: Partial<State>): void {
  state = { ...state, ...change };
  draw();
}

/** The present by the server's clock, since the reader's may be wrong. */
export function now(): number {
  return state.facts ? Date.parse(state.facts.now) + Date.now() - state.receivedAt : Date.now();
}
