// A run for a test: the real handler and the real judgement of its answer, with no Tilde, store, hook or log.
import { randomUUID } from "node:crypto";
import { type CadenceSpec, cadenceOf } from "../cadence/cadence.js";
import { transportOf } from "./firing.js";
import { noteFor } from "./note.js";
import { type End, Turn, type Witness } from "./turn.js";

/** The property of a wrapper that holds its `Rehearse`. It is a registered symbol, since the tools are bundled apart. */
export const REHEARSE: unique symbol = Symbol.for("openbot.routines.rehearse");

export interface Rehearsal {
  slug: string;
  /** As authored. */
  prompt: string;
  cadence: CadenceSpec;
  /** The tick. */
  time: Date;
  /** For a Connect agent: members to put on the stand-in for its `ctx`. */
  ctx?: object | undefined;
}

export interface Rehearsed extends End {
  /** What the agent said. */
  text?: string | undefined;
  usage?: Witness["usage"];
}

export type Rehearse = (rehearsal: Rehearsal) => Promise<Rehearsed>;

export function rehearsalTurn({ slug, cadence, time }: Rehearsal, timeoutMs: number, hasNote: boolean): Turn {
  const ids = { invocationId: randomUUID(), sessionId: randomUUID() };
  const firing = { kind: "identified", trigger: "schedule", allowsOverlap: true, slug, time, ...ids } as const;
  const transport = transportOf(randomUUID(), { ...firing, cadence: cadenceOf(cadence) }, 1, undefined);
  return new Turn({
    transport,
    invocation: { at: performance.now(), timeoutMs },
    note: hasNote ? noteFor(transport, time.toISOString()) : undefined,
    onEnd: async (end) => end,
  });
}
