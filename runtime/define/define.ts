import type { CheckedCron } from "./literal.js";

/** A kind of personal data that a routine may hold on purpose. */
export type Allowed = "email" | "phone" | "number" | "example-secret";

/** Recurring work for the primary agent. The file's path under `routines/` is its slug. */
export interface RoutineDefinition<Cron = string, Prompt = string> {
  /**
   * When it runs, **in UTC**: minute, hour, day of the month, month, weekday. 0 and 7 are Sunday.
   *
   * @example "0 9 * * 1-5" // 09:00 UTC, Monday to Friday
   */
  cron: Cron;
  /** What the agent should do. Each run is a new session, and no one is there to answer it. Never a secret. */
  prompt: Prompt;
  /** `false` keeps the routine deployed but switched off. Default: `true`. */
  enabled?: boolean;
  /** Up to 32 pairs of text, shown in the Routines view. Never a secret. */
  labels?: Readonly<Record<string, string>>;
  /** Routines run in UTC only, with no daylight saving. */
  timezone?: "UTC";
  /** Kinds of personal data that the prompt or labels hold on purpose. Credentials can never be allowed. */
  allow?: Allowed | readonly Allowed[];
}

/** Each type is the message that the editor shows. */
interface EveFields {
  /** @deprecated A routine has no handler. */
  run?: NotAField<"A routine has no run handler: say in the prompt what to do">;
  /** @deprecated A routine has no recipient. */
  to?: NotAField<"A routine has no recipient: have the agent send it with a tool">;
  /** @deprecated A routine has no channel. */
  channel?: NotAField<"A routine has no channel: have the agent post with a tool">;
  /** @deprecated Write `prompt`. */
  content?: NotAField<"Rename content to prompt">;
  /** @deprecated Write `prompt`. */
  markdown?: NotAField<"Rename markdown to prompt">;
}

interface NotAField<Reason> {
  readonly reason: Reason;
}

/** It gives up after 100 blanks, before TypeScript would. */
type IsBlank<Text, Seen extends 0[] = []> = Text extends ""
  ? true
  : Seen["length"] extends 100
    ? false
    : Text extends `${" " | "\t" | "\n"}${infer Rest}`
      ? IsBlank<Rest, [...Seen, 0]>
      : false;

type CheckedPrompt<Text> = IsBlank<Text> extends true ? "The prompt is empty: say what the agent should do" : Text;

/**
 * Declares a routine. Make the call the default export of a file under `routines/`.
 *
 * The build reads the file and never runs it, so write the fields with literals and constants. Crons are in UTC.
 */
export function defineRoutine<const Cron extends string, const Prompt extends string>(
  routine: RoutineDefinition<CheckedCron<Cron>, CheckedPrompt<Prompt>> & EveFields,
): RoutineDefinition {
  return routine as RoutineDefinition;
}
