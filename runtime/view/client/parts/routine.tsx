import type { VNode } from "preact";
import type { Row } from "../../protocol.js";
import { now, state } from "../state.js";
import { relative } from "../times.js";
import { lookOf, RUNS, STANDINGS, STATES, sentences, standingOf } from "../words.js";
import { RunButton, RunNote } from "./run-now.js";
import { Badge, Id, Link, Time } from "./small.js";

/** A routine's facts, as a row of the list or at the top of its own page. */
export function Routine({ row }: { row: Row }): VNode {
  const { slug, summary, labels, nextRunAt, timezone, active } = row;
  const [word, tone] = STANDINGS[standingOf(row)];
  const isOld = row.reading === "old" && row.health === "healthy";
  const sync = STATES[row.state];
  // A long slug breaks after a folder, not within a word.
  const name = slug.split(/(?<=\/)/).flatMap((part, index) => [part, <wbr key={index} />]);
  return (
    <div class={`routine ${row.health}`} data-slug={slug}>
      <div class="name">
        <div class="title">
          {state.address.routine ? (
            <h2 id="routine" tabIndex={-1}>
              {name}
            </h2>
          ) : (
            <h3>
              <Link to={{ routine: slug }}>{name}</Link>
            </h3>
          )}
          <Badge look={isOld ? [`${word} ${relative(Date.parse(row.readAt ?? ""), now())}`, "quiet"] : [word, tone]} />
          {sync && <Badge look={sync} />}
          {Object.entries(labels).map(([name, value]) => (
            <span key={name} class="label">{`${name}: ${value}`}</span>
          ))}
        </div>
        {summary && <p class="summary">{summary}</p>}
        <Cadence row={row} />
      </div>
      <LastRun row={row} />
      <dl>
        <div>
          <dt>Next</dt>
          <dd>{nextRunAt ? relative(Date.parse(nextRunAt), now()) : "None"}</dd>
          <dd class="when">{nextRunAt && <Time at={nextRunAt} zone={active?.timezone ?? timezone} />}</dd>
        </div>
      </dl>
      <RunButton row={row} />
      <Problems row={row} />
      <RunNote row={row} />
    </div>
  );
}

/** The source's cadence and, where that is not what will happen, Tilde's. */
function Cadence({ row: { description, cron, timezone, enabled, active, source } }: { row: Row }): VNode {
  const isSame = active ? enabled && active.cron === cron && active.timezone === timezone : !enabled;
  if (isSame || !source)
    return (
      <p class="cadence">
        {description} {state.address.routine && <code>{cron}</code>}
      </p>
    );
  return (
    <p class="cadence">
      Source: {enabled ? description : "Off"}.{" "}
      <b>{active ? `Tilde will run it: ${active.description}.` : "Tilde will not run it."}</b>
    </p>
  );
}

function LastRun({ row: { lastRun, missedAt, timezone, reading, problems } }: { row: Row }): VNode {
  const [word, tone] = missedAt ? RUNS.missed : lastRun ? lookOf(lastRun) : [];
  const at = missedAt ?? lastRun?.startedAt;
  const isUnknown = reading === "due" || problems.some(({ kind }) => kind === "unreadable");
  return (
    <dl>
      <div>
        <dt>Last</dt>
        <dd>{word ? <b class={`outcome ${tone}`}>{word}</b> : isUnknown ? "Not read" : "None yet"}</dd>
        <dd class="when">{at && <Time at={at} zone={timezone} />}</dd>
      </div>
    </dl>
  );
}

function Problems({ row }: { row: Row }): VNode {
  // The agent's problem is every routine's, and the banner tells it once.
  const problems = row.problems.filter(({ kind }) => kind !== "agent");
  return (
    <div class="problems">
      {problems.map(({ kind, what, todo, at, sessionId }, index) => (
        <p key={kind}>
          <b>{what}</b> {sentences(todo)}{" "}
          {at && kind !== "failed" && kind !== "missed" && <Time at={at} zone={row.timezone} />}{" "}
          <Id of="Session" id={sessionId} />
          {index === problems.findIndex((each) => !each.sessionId) && <Id of="Routine" id={row.routineId} />}
        </p>
      ))}
    </div>
  );
}
