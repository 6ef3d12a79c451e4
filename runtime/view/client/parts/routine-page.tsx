import type { VNode } from "preact";
import type { Overview } from "../../protocol.js";
import { state } from "../state.js";
import { History } from "./history.js";
import { Routine } from "./routine.js";
import { Id, Link } from "./small.js";
import { Week } from "./week.js";

export function RoutinePage({ facts, slug }: { facts: Overview; slug: string }): VNode {
  const row = facts.rows.find((candidate) => candidate.slug === slug);
  const detail = facts.detail?.slug === slug ? facts.detail : undefined;
  return (
    <>
      <nav aria-label="Back">
        <Link to={{}}>← All routines</Link>
      </nav>
      {row ? (
        <div class="columns">
          <div class="routines">
            <div class="card single">
              <Routine row={row} />
              <p class="source">
                {row.source ? (
                  <>
                    To change or pause it, edit <code>{row.source}</code> and deploy.
                  </>
                ) : (
                  !facts.sourceProblem && "It has no source file."
                )}{" "}
                <Id of="Routine" id={row.routineId} />
              </p>
            </div>
            <History row={row} detail={detail} isLoading={!detail || detail.before !== state.address.before} />
          </div>
          <Week facts={facts} rows={[row]} />
        </div>
      ) : (
        <p class="card none" id="routine" tabIndex={-1}>
          There is no routine “{slug}”, in the source or in Tilde.
        </p>
      )}
    </>
  );
}
