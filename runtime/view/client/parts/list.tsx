import type { VNode } from "preact";
import type { Row } from "../../protocol.js";
import { setFilter } from "../actions.js";
import { FILTER_LENGTH } from "../address.js";
import { listed, matching } from "../filter.js";
import { PAGE_ROWS, state, update } from "../state.js";
import { letGo } from "../steady.js";
import { count, STANDINGS, standingOf } from "../words.js";
import { Routine } from "./routine.js";

export function List({ rows }: { rows: Row[] }): VNode {
  const { address, held, rowsShown } = state;
  const inList = listed(rows, address.filter, held);
  const isUnsorted = matching(rows, address.filter).some((row, index) => row.health !== inList[index]?.health);
  const showMore = (): void => {
    update({ rowsShown: rowsShown + PAGE_ROWS });
    document.querySelectorAll<HTMLElement>("#list h3 a")[rowsShown]?.focus();
  };
  return (
    <section class="routines" aria-label="Routines">
      <div class="tools">
        <input
          id="filter"
          type="search"
          placeholder="Filter by name, label or state"
          aria-label="Filter routines"
          aria-keyshortcuts="/"
          maxLength={FILTER_LENGTH}
          value={address.filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <Tally rows={rows} />
        <button type="button" class="plain to-week" onClick={() => document.getElementById("week")?.focus()}>
          Coming week
        </button>
      </div>
      <ul id="list" class="card">
        {inList.slice(0, rowsShown).map((row) => (
          <li key={row.slug}>
            <Routine row={row} />
          </li>
        ))}
        {inList.length === 0 && <li class="none">No routine matches that filter.</li>}
      </ul>
      <div class="tools">
        <span class="soft" role="status">
          {inList.length < rows.length && `${inList.length} of `}
          {count(rows.length, "routine")}
        </span>
        {inList.length > rowsShown && (
          <button type="button" onClick={showMore}>
            Show more
          </button>
        )}
      </div>
      {isUnsorted && (
        <button type="button" class="sort" onClick={letGo}>
          Put problems first
        </button>
      )}
    </section>
  );
}

/** How many routines have each standing. Each count is also a filter. */
function Tally({ rows }: { rows: Row[] }): VNode {
  return (
    <div class="tally">
      {Object.entries(STANDINGS).map(([standing, [word, tone]]) => {
        const amount = rows.filter((row) => standingOf(row) === standing).length;
        const isOn = state.address.filter === standing;
        return (
          (amount > 0 || isOn) && (
            <button
              key={standing}
              type="button"
              class={tone}
              aria-pressed={isOn}
              onClick={() => setFilter(isOn ? "" : standing)}
            >
              {word} <b>{amount.toLocaleString("en")}</b>
            </button>
          )
        );
      })}
    </div>
  );
}
