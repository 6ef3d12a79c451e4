import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { DAY_MS } from "../../../base/time.js";
import type { Overview, Row } from "../../protocol.js";
import { type Day, daysOf } from "../days.js";
import { state, update } from "../state.js";
import { clock, date, inZone, readerZone } from "../times.js";
import { count } from "../words.js";
import { Link } from "./small.js";

const FEW_ROUTINES = 6;
const FEW_TICKS = 3;

const runsOf = ({ hours }: Day): number => hours.reduce((sum, runs) => sum + runs, 0);

/** Which of these routines Tilde will run when. */
export function Week({ facts, rows }: { facts: Overview; rows: Row[] }): VNode {
  const now = Date.parse(facts.now);
  const { filter, routine } = state.address;
  const days = useMemo(() => facts.weeks && daysOf(rows, facts.weeks, now), [facts, filter, routine]);
  const total = days?.reduce((sum, day) => sum + runsOf(day), 0);
  const zones = [...new Set([now, now + 7 * DAY_MS].map(readerZone))].join(", then ");
  const busiest = Math.max(1, ...(days ?? []).flatMap(({ hours }) => hours));
  const busyDays = days?.filter((day) => day.routines.length > 0) ?? [];
  return (
    <section class="card week" aria-labelledby="week">
      <h2 id="week" tabIndex={-1}>
        The coming week
      </h2>
      <p class="soft">
        {total === undefined ? "Working it out…" : total ? `${count(total, "run")}, in ${zones}` : "No runs"}
      </p>
      {busyDays.length > 0 && (
        <p class="axis" aria-hidden="true">
          {["00", "06", "12", "18"].map((hour) => (
            <span key={hour}>{hour}:00</span>
          ))}
        </p>
      )}
      {busyDays.length > 0 &&
        days?.map((day) => (
          <details key={day.start} open={routine !== undefined || day === busyDays[0] || day === busyDays[1]}>
            <summary>
              <b>{date(day.start, now)}</b> <span class="soft">{count(runsOf(day), "run")}</span>
              <svg viewBox={`0 0 ${day.hours.length} 10`} preserveAspectRatio="none" aria-hidden="true">
                {day.hours.map((runs, hour) => {
                  const height = runs ? 3.5 + (6.5 * runs) / busiest : 1;
                  return (
                    <rect
                      key={hour}
                      class={runs ? "due" : ""}
                      x={hour + 0.1}
                      y={10 - height}
                      width={0.8}
                      height={height}
                    />
                  );
                })}
              </svg>
            </summary>
            <Agenda day={day} />
          </details>
        ))}
    </section>
  );
}

function Agenda({ day: { start, routines } }: { day: Day }): VNode {
  const { daysInFull, address } = state;
  const shown = daysInFull.includes(start) ? routines : routines.slice(0, FEW_ROUTINES);
  const toggle = (): void =>
    update({ daysInFull: shown === routines ? daysInFull.filter((day) => day !== start) : [...daysInFull, start] });
  return (
    <>
      <ul>
        {shown.map(({ row, ticks }) => {
          const [first, last] = [ticks[0] as number, ticks.at(-1) as number];
          const isRange = ticks.length > (address.routine ? 24 : FEW_TICKS);
          const there = inZone(first, row.active?.timezone ?? "UTC");
          return (
            <li key={row.slug}>
              <span class="ticks">
                {isRange ? `${clock(first)}–${clock(last)}` : ticks.map((tick) => clock(tick)).join(", ")}
              </span>
              <span>
                {!address.routine && <Link to={{ routine: row.slug }}>{row.slug}</Link>}{" "}
                <span class="soft">
                  {isRange ? count(ticks.length, "run") : ticks.length === 1 && there !== "UTC" && there}
                </span>
              </span>
            </li>
          );
        })}
      </ul>
      {routines.length > FEW_ROUTINES && (
        <button type="button" class="plain" onClick={toggle}>
          {shown === routines ? "Show fewer" : `Show all ${count(routines.length, "routine")}`}
        </button>
      )}
    </>
  );
}
