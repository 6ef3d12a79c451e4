import { RoutineError } from "../base/errors.js";

export type SchedulerErrorKind =
  "unreachable" | "unavailable" | "denied" | "refused" | "not-found" | "conflict" | "redirect" | "reply";

interface Details {
  hint?: string | undefined;
  transient?: boolean;
  retryAfterMs?: number;
}

/** A failed call to Tilde. Code branches on `kind`, and users see it as the code `tilde-<kind>`. */
export class SchedulerError extends RoutineError {
  readonly kind: SchedulerErrorKind;
  /** Whether the same call could succeed later. If it was a write, it may even have been applied. */
  readonly transient: boolean;
  readonly retryAfterMs: number;

  constructor(kind: SchedulerErrorKind, message: string, { hint, transient, retryAfterMs = 0 }: Details = {}) {
    super(`tilde-${kind}`, message, hint);
    this.kind = kind;
    this.transient = transient ?? (kind === "unreachable" || kind === "unavailable");
    this.retryAfterMs = retryAfterMs;
  }
}
