import { render } from "preact";
import { followAddress } from "./actions.js";
import { readAddress } from "./address.js";
import { storedAttempts } from "./attempts.js";
import { App } from "./parts/app.js";
import { keepFresh } from "./poll.js";
import { onUpdate, update } from "./state.js";
import { holdWhileInUse, steadily } from "./steady.js";
import { verdictOf } from "./verdict.js";

const root = document.body.appendChild(document.createElement("div"));
const icon = document.querySelector("link[rel=icon]") as HTMLLinkElement;

onUpdate(() => {
  steadily(() => render(<App />, root));
  // The tab says it too, for a page that is open behind others.
  const { title, tone } = verdictOf();
  const colour = getComputedStyle(root).getPropertyValue(`--${tone}`);
  const dot = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r=".8" fill="${colour}"/></svg>`;
  const href = `data:image/svg+xml,${encodeURIComponent(dot)}`;
  if (icon.href !== href) icon.href = href;
  document.title = `${title} · Routines`;
});
update({ address: readAddress(), attempts: storedAttempts() });
keepFresh();
holdWhileInUse();
addEventListener("popstate", followAddress);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  document.querySelector<HTMLElement>("#filter")?.focus();
});
