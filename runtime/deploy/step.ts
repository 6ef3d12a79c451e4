import type { Stamp } from "../model/stamp.js";
import type { Deployed, Desired } from "../scheduler/scheduler.js";
import type { Change } from "./compare.js";

export interface Policy {
  /** Delete owned routines that left the source, instead of switching them off. */
  prune?: boolean | undefined;
  /** Switch on again what was switched off in Tilde. */
  resume?: boolean | undefined;
  /** Take over routines that another installation deployed. */
  adopt?: boolean | undefined;
  /** Let an empty manifest switch off or delete owned routines. */
  allowEmpty?: boolean | undefined;
}

/** Where one routine stands. action.ts has the words for each. */
export type Verdict =
  // It is in the source.
  | "new"
  | "changed"
  | "same"
  | "stopped"
  | "wrong-cron"
  | "contested"
  // It is ours, and has left the source.
  | "removed"
  | "retired"
  | "pruned"
  // It is not ours.
  | "stranger"
  | "copy"
  | "unstamped"
  | "other-agent";

export type Operation = { kind: "save"; desired: Desired } | { kind: "stop"; stamp: Stamp } | { kind: "remove" };

/** One routine's part in a plan. It holds prompts, so only its `Action` is shown. */
export interface Step {
  verdict: Verdict;
  /** Undefined for a routine that is not ours. */
  slug: string | undefined;
  /** What the source wants. */
  desired: Desired | undefined;
  /** What Tilde has. */
  deployed: Deployed | undefined;
  /** The write that is still to be made. */
  operation?: Operation;
  changes?: Change[];
  /** For a copy, the slug of its original. */
  original?: string;
}
