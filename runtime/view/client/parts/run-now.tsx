import type { VNode } from "preact";
import { UNREADABLE } from "../../../status/run.js";
import type { Failure, Row } from "../../protocol.js";
import { type Consent, runNow } from "../actions.js";
import { isUnderWay } from "../attempts.js";
import { type Attempt, now, state } from "../state.js";
import { relative } from "../times.js";
import { lookOf, RUNS, sentences } from "../words.js";
import { Badge, Id } from "./small.js";

/** The refusals that a reader may overrule. */
const OVERRULES: Record<string, [label: string, consent: Consent]> = {
  "routine-differs": ["Run the deployed version", { deployed: "true" }],
  "already-running": ["Start another run", { deployed: "true", again: "true" }],
  "runs-unreadable": ["Run it anyway", { deployed: "true", again: "true" }],
};

/** One press is one run: a double click or a key that is held down is not several. */
function pressOnce(press: () => void): { onClick(event: MouseEvent): void; onKeyDown(event: KeyboardEvent): void } {
  return {
    onClick: ({ detail: clicks }) => clicks > 1 || press(),
    onKeyDown: (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
  };
}

export function RunButton({ row: { slug } }: { row: Row }): VNode {
  return (
    <button
      type="button"
      class="run"
      aria-label={`Run now: ${slug}`}
      // Not `disabled`, which would drop the keyboard's focus.
      aria-disabled={isUnderWay(state.attempts.get(slug))}
      {...pressOnce(() => runNow(slug))}
    >
      Run now
    </button>
  );
}

/** The routine's live run, whoever started it, and what became of this reader's press. */
export function RunNote({ row }: { row: Row }): VNode {
  const { slug, liveRun } = row;
  const attempt = state.attempts.get(slug);
  const isOwn = attempt?.phase === "started" && (attempt.run.sessionId === liveRun?.sessionId || isUnderWay(attempt));
  return (
    <div class="progress">
      {liveRun && !isOwn && (
        <p>
          <Badge look={RUNS.running} /> Started {liveRun.trigger === "manual" && "by hand "}
          {relative(Date.parse(liveRun.startedAt ?? ""), now())}. <Id of="Session" id={liveRun.sessionId} />
        </p>
      )}
      <div role="status">{attempt && <Progress row={row} attempt={attempt} />}</div>
    </div>
  );
}

function Progress({ row, attempt }: { row: Row; attempt: Attempt }): VNode {
  if (attempt.phase === "sending")
    return (
      <p>
        <Badge look={["Starting", "busy"]} />
      </p>
    );
  if (attempt.phase === "started") {
    const { outcome, run } = attempt;
    const isTold = row.problems.some(({ sessionId }) => sessionId === run.sessionId);
    const isLost = isUnderWay(attempt) && (state.failure || outcome.reason === UNREADABLE);
    return (
      <p>
        <Badge look={isLost ? ["Started", "quiet"] : lookOf(outcome)} />{" "}
        {isLost ? "How your run is going is not known yet." : "Your run."} {!isTold && outcome.error}{" "}
        {!isTold && <Id of="Session" id={run.sessionId} />}
      </p>
    );
  }
  const { failure, phase } = attempt;
  const [label, consent] = OVERRULES[failure.code] ?? [];
  // A browser or a proxy can send a press twice, and the live run is then this press's own.
  const word = failure.code === "already-running" ? "Was already running" : "Not started";
  return (
    <p>
      <Badge look={phase === "unsure" ? ["May have started", "warn"] : [word, label ? "warn" : "bad"]} />{" "}
      {wordsOf(failure)} {phase === "unsure" && "Pressing Run now again will not start a second run of this version. "}
      {label && (
        <button type="button" {...pressOnce(() => runNow(row.slug, consent))}>
          {label}
        </button>
      )}
    </p>
  );
}

/** Without the advice that the banner is already giving. */
function wordsOf({ code, message, hint }: Failure): string {
  return sentences(message, code !== state.failure?.code && hint);
}
