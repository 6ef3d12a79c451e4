import type { CheckedCron } from "./literal.js";

/** What a routine may hold on purpose: a kind of personal data, or a made-up secret. */
export type Allowed = "email" | "phone" | "number" | "example-secret";

/** Recurring work for the primary agent. The file's path under `routines/` is its slug. */
export interface RoutineDefinition<Cron = string, Prompt = string, Zone = string> {
  /**
   * When it runs, in its `timezone`: minute, hour, day of the month, month, weekday. 0 and 7 are Sunday.
   *
   * @example "0 9 * * 1-5" // 09:00, Monday to Friday
   * @example "0 9 L * *" // 09:00 on the last day of the month
   * @example "0 9 * * MON#1" // 09:00 on the first Monday of the month
   */
  cron: Cron;
  /** The zone that the cron is read in: an IANA name such as `"Europe/Paris"`. Default: `"UTC"`. */
  timezone?: Zone;
  /**
   * What the agent should do. Each run is a new session, and no one is there to answer it. Never a secret.
   * `{{vars.name}}` takes its value from the setting `environments`.
   */
  prompt: Prompt;
  /** One line for people, shown in `list` and the Routines view. It is never sent to the model. */
  description?: string;
  /** Markdown files to add after the prompt, by path from this file and inside the agent's folder. */
  include?: string | readonly string[];
  /** `false` keeps the routine deployed but switched off. Default: `true`. */
  enabled?: boolean;
  /** The environments in which it is on. Elsewhere it is built as switched off. Default: all of them. */
  environments?: string | readonly string[];
  /** Whether a run starts while an earlier one is still going. Default: `"skip"`. */
  overlap?: "skip" | "allow";
  /** Up to 32 pairs of text, shown in the Routines view. Never a secret. */
  labels?: Readonly<Record<string, string>>;
  /** What its text holds on purpose. Real credentials can never be allowed. */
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

/** Only the shape is checked, since the build has the list of zones. */
type CheckedZone<Text extends string> = Text extends unknown
  ? Record<never, never> extends Record<Text, true>
    ? Text
    : Uppercase<Text> extends `${string}/${string}` | `${string}UTC` | `UTC ${string}`
      ? Text
      : "A time zone is UTC, or an Area/Location name such as Europe/Paris"
  : never;

/**
 * Declares a routine. Make the call the default export of a file under `routines/`.
 *
 * The build reads the file and never runs it, so write the fields with literals and constants.
 */
export function defineRoutine<
  const Cron extends string,
  const Prompt extends string,
  const Zone extends string = "UTC",
>(
  routine: RoutineDefinition<CheckedCron<Cron>, CheckedPrompt<Prompt>, CheckedZone<Zone>> & EveFields,
): RoutineDefinition {
  return routine as RoutineDefinition;
}
