import type { VNode } from "preact";
import type { Overview } from "../../protocol.js";
import { matching } from "../filter.js";
import { refresh } from "../poll.js";
import { now, state } from "../state.js";
import { letGo } from "../steady.js";
import { clock, readerZone } from "../times.js";
import { verdictOf } from "../verdict.js";
import { COMMAND } from "../words.js";
import { List } from "./list.js";
import { RoutinePage } from "./routine-page.js";
import { Week } from "./week.js";

export function App(): VNode {
  const { facts, failure, address } = state;
  return (
    <>
      <Header />
      <main class={failure && "stale"}>
        <Banner />
        {facts ? (
          address.routine ? (
            <RoutinePage facts={facts} slug={address.routine} />
          ) : (
            <AllRoutines facts={facts} />
          )
        ) : (
          verdictOf().tone !== "bad" && <div class="card skeleton" aria-hidden="true" />
        )}
      </main>
    </>
  );
}

function refreshAndSort(): void {
  letGo();
  refresh();
}

function Header(): VNode {
  const { facts, isAsking } = state;
  const { agentId, installation, teamId, url } = facts?.target ?? {};
  return (
    <header>
      <h1>Routines</h1>
      {facts && (
        <p class="target">
          {facts.environment && <b class="environment">{facts.environment}</b>}{" "}
          {[`Agent ${agentId}`, installation, teamId ? `team ${teamId}` : url].filter(Boolean).join(" · ")}
        </p>
      )}
      <p class="as-of">{facts && `As of ${clock(Date.parse(facts.asOf))} ${readerZone(now())}`}</p>
      <button type="button" id="refresh" aria-busy={isAsking} onClick={refreshAndSort}>
        Refresh
      </button>
    </header>
  );
}

function Banner(): VNode {
  const { title, tone, lines } = verdictOf();
  const { failure } = state;
  return (
    <section class={`banner ${tone}`} aria-labelledby="verdict">
      <div role="status">
        <h2 id="verdict">{title}</h2>
      </div>
      <div class="lines">{lines.map((line) => line && <p key={line}>{line} </p>)}</div>
      {failure?.code === "forbidden" ? (
        <button type="button" onClick={() => location.reload()}>
          Sign in again
        </button>
      ) : (
        failure && (
          <button type="button" onClick={refreshAndSort}>
            Try again
          </button>
        )
      )}
    </section>
  );
}

function AllRoutines({ facts }: { facts: Overview }): VNode | null {
  if (facts.rows.length === 0)
    return facts.sourceProblem ? null : (
      <div class="card empty">
        <p>A routine is a file in your repository with a cron and a prompt. To make the first:</p>
        <pre>{`${COMMAND} new daily-digest\n${COMMAND} build\n${COMMAND} deploy`}</pre>
      </div>
    );
  return (
    <div class="columns">
      <List rows={facts.rows} />
      <Week facts={facts} rows={matching(facts.rows, state.address.filter)} />
    </div>
  );
}
