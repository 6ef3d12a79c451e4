// Small pieces that several parts of the page share.
import type { ComponentChildren, VNode } from "preact";
import { go } from "../actions.js";
import { type Address, urlOf } from "../address.js";
import { now, state } from "../state.js";
import { clock, date, inZone } from "../times.js";
import type { Look } from "../words.js";

export function Badge({ look: [word, tone] }: { look: Look }): VNode {
  return <span class={`badge ${tone}`}>{word}</span>;
}

/** A link within the page. The filter goes along, so that the way back finds the list as it was. */
export function Link({ to, children }: { to: Partial<Address>; children: ComponentChildren }): VNode {
  const address = { filter: state.address.filter, ...to };
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(address);
  };
  return (
    <a href={urlOf(address).href} onClick={follow}>
      {children}
    </a>
  );
}

/** In the reader's zone, with the routine's own beside it. */
export function Time({ at, zone }: { at: string; zone: string }): VNode {
  const time = Date.parse(at);
  const there = inZone(time, zone);
  return (
    <time dateTime={at}>
      <span>
        {date(time, now())} {clock(time)}
      </span>
      {there && " "}
      <span class="zone">{there}</span>
    </time>
  );
}

export function Id({ of, id }: { of: "Session" | "Routine"; id: string | undefined }): VNode | null {
  if (!id) return null;
  return (
    <span class="id">
      {of} <code>{id}</code>
    </span>
  );
}
