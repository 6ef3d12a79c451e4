import type { Stamp } from "../model/stamp.js";
import type { Deployed, Desired, Preview } from "../scheduler/scheduler.js";
import type { Change } from "./compare.js";

export interface Policy {
  /** Delete owned routines that left the source, instead of switching them off. */
  prune?: boolean | undefined;
  /** Switch on again what was switched off in Tilde. */
  resume?: boolean | undefined;
  /** Take over routines of another installation or environment, and switch off our own on another agent. */
  adopt?: boolean | undefined;
  /** Let an empty manifest switch off or delete owned routines. */
  allowEmpty?: boolean | undefined;
  /** Write even if Tilde has routines from a later commit, as in a rollback. */
  allowOlder?: boolean | undefined;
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
  | "inherits-stop"
  | "unstorable"
  // It is ours, but another deploy has the say.
  | "other-environment"
  | "overtaken"
  // It is ours, and has left the source.
  | "removed"
  | "retired"
  | "pruned"
  | "awaits-rename"
  // It is not ours.
  | "stranger"
  | "copy"
  | "unstamped"
  // It is this installation's, on another agent.
  | "other-agent"
  | "adopted-agent"
  | "left-behind";

export const NEEDS_ADOPT: readonly Verdict[] = ["contested", "other-environment", "other-agent"];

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
  /** The step of the routine that it takes over from, as in a rename. */
  predecessor?: Step;
  preview?: Preview;
}
