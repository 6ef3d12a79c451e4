import type { VNode } from "preact";
import type { Run } from "../../../status/run.js";
import type { Gap } from "../../../status/runs.js";
import type { Detail, Row } from "../../protocol.js";
import { go } from "../actions.js";
import { now, state } from "../state.js";
import { clock, date } from "../times.js";
import { count, lookOf, RUNS, sentences } from "../words.js";
import { Badge, Id, Link, Time } from "./small.js";

const GAPS: Record<Gap["why"], [before: string, after: string]> = {
  off: ["It has been switched off since at least", "No run is due."],
  changed: ["Its cadence changed, or it was switched on, at", "No earlier tick counts as missed."],
  "not-kept": ["Tilde keeps no run from before", "Earlier ticks may have run."],
};
const TRIGGERS: Record<string, string> = { manual: "By hand.", event: "By an event." };

const timeOf = ({ startedAt, scheduledAt }: Run): string => startedAt ?? (scheduledAt as string);

export function History({ row, detail, isLoading }: { row: Row; detail?: Detail; isLoading: boolean }): VNode {
  const { address } = state;
  const page = detail?.page;
  const jump = (day: string): void =>
    go({ ...address, before: day ? new Date(new Date(`${day}T00:00`).setHours(24)).toISOString() : undefined });
  return (
    <section class="card history" aria-labelledby="history" aria-busy={isLoading}>
      <h2 id="history">Runs</h2>
      {detail && detail.recent.length > 0 && <Strip runs={detail.recent} />}
      {/* Above the runs, so that they stay under the pointer from page to page. */}
      <nav class="tools" aria-label="Pages of runs">
        {page && "entries" in page && page.older && <Link to={{ ...address, before: page.older }}>Older runs</Link>}
        {address.before && <Link to={{ ...address, before: undefined }}>Newest runs</Link>}
        <label class="soft">
          Go to a day{" "}
          <input
            type="date"
            min="2000-01-01"
            max="2998-12-31"
            onChange={({ currentTarget: field }) => field.validity.valid && jump(field.value)}
          />
        </label>
      </nav>
      {!page ? (
        <p class="soft">Reading its runs…</p>
      ) : "entries" in page ? (
        <ol>
          {page.entries.map((entry) =>
            "why" in entry ? (
              <li key={entry.why} class="gap">
                {GAPS[entry.why][0]} <Time at={(entry.to ?? entry.from) as string} zone={row.timezone} />.{" "}
                {GAPS[entry.why][1]}
              </li>
            ) : (
              <li key={`${timeOf(entry)} ${entry.sessionId}`}>
                <span>
                  <Badge look={lookOf(entry)} />
                </span>
                <Time at={timeOf(entry)} zone={row.timezone} />
                <span>
                  {TRIGGERS[entry.trigger]} {entry.error} <Id of="Session" id={entry.sessionId} />
                </span>
              </li>
            ),
          )}
          {!page.older && !page.entries.some((entry) => "why" in entry && entry.why === "not-kept") && (
            <li class="gap">
              Tilde has no {address.before || detail.recent.length > 0 ? "earlier run" : "run of it"}.
            </li>
          )}
        </ol>
      ) : (
        <p>{sentences(page.message, page.hint)}</p>
      )}
    </section>
  );
}

/** The latest outcomes, oldest at the left. Height tells them apart as well as colour. */
function Strip({ runs }: { runs: Run[] }): VNode {
  const tally = Object.entries(RUNS).flatMap(([status, [word]]) => {
    const amount = runs.filter((run) => run.status === status).length;
    return amount > 0 ? `${amount} ${word.toLowerCase()}` : [];
  });
  return (
    <figure>
      <div class="strip" aria-hidden="true">
        {runs.toReversed().map((run) => {
          const [[word, tone], time] = [lookOf(run), Date.parse(timeOf(run))];
          return (
            <i key={`${time} ${run.sessionId}`} class={tone} title={`${word}, ${date(time, now())} ${clock(time)}`} />
          );
        })}
      </div>
      <figcaption class="soft">
        The last {count(runs.length, "run")}: {tally.join(", ")}
      </figcaption>
    </figure>
  );
}
