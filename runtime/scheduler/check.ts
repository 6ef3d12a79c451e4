import { RoutineError } from "../base/errors.js";
import type { Check } from "./scheduler.js";

/** What a check found: a passing detail, or else the whole result. */
export type Finding = string | Omit<Check, "name">;

export function failing(detail: string): Finding {
  return { ok: false, detail };
}

/** Our own errors become a failed check. */
export async function runCheck(name: string, look: () => Finding | Promise<Finding>): Promise<Check> {
  try {
    const finding = await look();
    return typeof finding === "string" ? { name, ok: true, detail: finding } : { name, ...finding };
  } catch (error) {
    if (!(error instanceof RoutineError)) throw error;
    return { name, ok: false, detail: `${error.message} ${error.hint ?? ""}`.trim() };
  }
}
