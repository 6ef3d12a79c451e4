import type { Outcome as RunOutcome } from "../../model/outcome.js";
import type { StartedRun } from "../../status/run-now.js";
import type { Failure } from "../protocol.js";
import { call } from "./api.js";
import { button, html, setChildren } from "./dom.js";
import { badge, runBadge, sessionId } from "./parts.js";

const POLL_MS = 700;
const FOLLOW_MS = 330_000;

function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-").padEnd(16, "0");
}

/** A routine's Run now button and the line that shows its progress. They outlive a redraw of the list. */
export class RunNow {
  readonly button: HTMLButtonElement;
  readonly progress = html("div", { class: "progress", role: "status" });
  readonly #slug: string;
  readonly #onEnd: () => void;
  /** Kept until a run is known to have started, so that trying again after a lost reply starts no second one. */
  #key = newKey();
  #busy = false;

  constructor(slug: string, onEnd: () => void) {
    this.#slug = slug;
    this.#onEnd = onEnd;
    this.button = this.#button("Run now", {});
    this.button.setAttribute("aria-label", `Run now: ${slug}`);
  }

  #button(label: string, parameters: Record<string, string>): HTMLButtonElement {
    return button(label, async ({ detail: clicks }) => {
      if (this.#busy || clicks > 1) return;
      this.#setBusy(true);
      await this.#run(parameters).catch((failure) => this.#showFailure(failure));
      this.#setBusy(false);
    });
  }

  /** Not `disabled`, which would drop the keyboard's focus. */
  #setBusy(busy: boolean): void {
    this.#busy = busy;
    this.button.setAttribute("aria-disabled", `${busy}`);
  }

  async #run(parameters: Record<string, string>): Promise<void> {
    if (this.progress.contains(document.activeElement)) this.button.focus();
    setChildren(this.progress, badge("Starting", "busy"));
    const run = await call<StartedRun>("run", { slug: this.#slug, key: this.#key, ...parameters });
    this.#key = newKey();
    const show = ({ status }: RunOutcome, words?: string): void =>
      setChildren(this.progress, runBadge(status), words && html("span", {}, words), sessionId(run.sessionId));
    let outcome: RunOutcome = { status: "running" };
    show(outcome);
    for (const deadline = Date.now() + FOLLOW_MS; outcome.status === "running" && Date.now() < deadline; ) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      outcome = await call<RunOutcome>("progress", { routineId: run.routineId, sessionId: run.sessionId }).catch(
        () => outcome,
      );
    }
    show(outcome, outcome.status === "running" ? "No result yet. Look at its recent runs later." : outcome.error);
    this.#onEnd();
  }

  #showFailure({ code, message, hint }: Failure): void {
    const differs = code === "routine-differs";
    const unsure = code === "offline" || /^tilde-(?:unreachable|unavailable|reply)$/.test(code);
    const advice = unsure ? "Trying again will not start a second run." : differs ? "" : (hint ?? "");
    setChildren(
      this.progress,
      badge(unsure ? "No answer" : "Not started", differs ? "warn" : "bad"),
      html("span", {}, `${message} ${advice}`),
      differs && this.#button("Run the deployed version", { deployed: "true" }),
    );
  }
}
