import { Compiler } from "../../compiler/compiler.js";
import type { RoutinesOptions } from "../../compiler/settings.js";
import { RoutineError } from "../../runtime/base/errors.js";
import { didYouMean, printable } from "../../runtime/base/text.js";
import { cadenceOf } from "../../runtime/cadence/cadence.js";
import type { Reason, TerminalStatus } from "../../runtime/model/ending.js";
import { REHEARSE, type Rehearse } from "../../runtime/run/rehearsal.js";
import { compileOrThrow } from "./compile.js";

export interface TestOptions extends Omit<RoutinesOptions, "outFile"> {
  /** The tick that the run is for. As text, it needs a `Z` or an offset. Default: the routine's latest tick. */
  at?: Date | string | undefined;
  /** For an agent from `routineRunner`: members to put on the stand-in for the SDK's `ctx`. */
  ctx?: object | undefined;
}

export interface TestResult {
  status: TerminalStatus;
  /** Why it failed or was skipped. */
  reason?: Reason;
  /** What the agent said. */
  text?: string;
  usage?: Record<string, number>;
  /** What the handler threw. */
  error?: unknown;
}

/** Tests of one project share a compiler, which reads again only what has changed. */
const compilers = new Map<string, Compiler>();

/**
 * Compiles the source, and runs one routine through the agent's real handler in this process. `agent` is what
 * `routineEndpoint` or `routineRunner` returned. It calls neither Tilde nor the agent's store, hooks or logger.
 */
export async function testRoutine(agent: object, slug: string, options: TestOptions = {}): Promise<TestResult> {
  const rehearse = (agent as { [REHEARSE]?: Rehearse } | undefined)?.[REHEARSE];
  if (typeof rehearse !== "function")
    throw new TypeError("testRoutine takes the very function that routineEndpoint or routineRunner returned.");
  const { at, ctx, ...settings } = options;
  const given = at === undefined ? undefined : instantOf(at);
  const key = JSON.stringify([process.cwd(), settings]);
  const compiler = compilers.get(key) ?? new Compiler(settings);
  compilers.set(key, compiler);
  const { routines } = (await compileOrThrow(compiler)).manifest;
  const routine = routines.find((candidate) => candidate.slug === slug);
  if (!routine) {
    const meant = didYouMean(
      String(slug),
      routines.map((candidate) => candidate.slug),
    );
    throw new RoutineError("routine-unknown", `There is no routine "${printable(String(slug))}". ${meant}`.trim());
  }
  const { prompt, cron, timezone } = routine;
  const time = given ?? cadenceOf(routine).previous(new Date());
  const { status, reason, text, usage, error } = await rehearse({
    slug,
    prompt,
    cadence: { cron, timezone },
    time,
    ctx,
  });
  return {
    status,
    ...(reason && { reason }),
    ...(text && { text }),
    ...(usage && { usage }),
    ...(error !== undefined && { error }),
  };
}

/** Text with no offset would be read in this machine's zone, and the test would differ from one machine to the next. */
function instantOf(at: Date | string): Date {
  const time = new Date(at);
  if (Number.isNaN(time.getTime()) || (typeof at === "string" && !/T.*(?:Z|[+-]\d\d:?\d\d)$/.test(at)))
    throw new TypeError('testRoutine: at must be a Date, or a time with an offset such as "2027-01-04T09:00:00Z".');
  return time;
}
