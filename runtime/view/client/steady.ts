// Nothing moves under the reader: the list keeps its order while it is in use, and a redraw keeps their row in place.
import { MINUTE_MS } from "../../base/time.js";
import { listed } from "./filter.js";
import { state, update } from "./state.js";

/** A pointer that was left on a wall's screen must not keep a problem out of sight for longer. */
const HOLD_MS = 2 * MINUTE_MS;

let release: ReturnType<typeof setTimeout> | undefined;
/** The row that the reader last pointed at, touched or tabbed to. */
let anchor: Element | undefined;
/** Room added above and below the page, where scrolling alone cannot keep that row still. */
const slack = { top: 0, bottom: 0 };

export function holdWhileInUse(): void {
  const onInput = ({ type, target }: Event): void => {
    const { facts, address, held } = state;
    if (!facts || address.routine) return;
    const list = document.querySelector("#list");
    const row = (target as Element).closest?.("[data-slug]") ?? undefined;
    const isScrolledTo = (list?.getBoundingClientRect().top ?? 0) < 0;
    // A pointer that merely lies on the list must not fix its order before the problems are known.
    const isUsed = row && (type !== "pointermove" || held || facts.rows.every(({ reading }) => reading !== "due"));
    if (type !== "scroll" && (row || type !== "pointermove")) anchor = row;
    if (!isUsed && !isScrolledTo) return;
    clearTimeout(release);
    release = setTimeout(letGo, HOLD_MS);
    if (!held) update({ held: listed(facts.rows, address.filter, undefined).map(({ slug }) => slug) });
  };
  for (const type of ["pointermove", "pointerdown", "focusin", "scroll"])
    document.addEventListener(type, onInput, { passive: true });
}

export function letGo(): void {
  update({ held: undefined });
}

export function steadily(draw: () => void): void {
  const focused = document.activeElement as HTMLElement | null;
  const home = focused?.closest("[data-slug]")?.querySelector<HTMLElement>(".run");
  const top = anchor?.getBoundingClientRect().top ?? 0;
  draw();
  if (!state.held || !anchor?.isConnected) pad(0, 0);
  else keepAt(anchor, top);
  if (focused === document.activeElement || focused === document.body) return;
  const heirs = [focused, home, document.querySelector<HTMLElement>("#refresh")];
  heirs.find((element) => element?.isConnected)?.focus({ preventScroll: true });
}

function keepAt(row: Element, top: number): void {
  const drift = (): number => Math.round(row.getBoundingClientRect().top - top);
  if (drift() > 0) pad(Math.max(0, slack.top - drift()), slack.bottom);
  if (drift() !== 0) scrollBy(0, drift());
  if (drift() < 0) pad(slack.top - drift(), slack.bottom);
  if (drift() <= 0) return;
  pad(slack.top, slack.bottom + drift());
  scrollBy(0, drift());
}

function pad(top: number, bottom: number): void {
  Object.assign(slack, { top, bottom });
  document.documentElement.style.padding = `${top}px 0 ${bottom}px`;
}
