import * as v from "valibot";
import { RoutineError } from "../base/errors.js";
import type { Manifest } from "../model/manifest.js";
import { runRoutine } from "../status/run-now.js";
import { routineRuns } from "../status/runs.js";
import { routineStatus } from "../status/status.js";
import { resolveAccess } from "../tilde/access.js";
import { openScheduler, type RemoteOptions } from "../tilde/open.js";
import { overviewOf } from "./overview.js";
import { CONTENT_POLICY, PAGE } from "./page.js";
import { CALL, type Failure, VIEW_HEADER } from "./protocol.js";

export interface ViewOptions extends Omit<RemoteOptions, "signal"> {
  /** Sees every request first. Only `true` lets it in. A `Response`, such as a redirect to sign in, is sent as it is. */
  authorize(request: Request): boolean | Response | Promise<boolean | Response>;
  /** The manifest, or a function that gives the current one. */
  manifest: Manifest | (() => Manifest | Promise<Manifest>);
  /** Default: the system's clock. */
  now?: () => Date;
}

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": CONTENT_POLICY,
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

const Slug = v.pipe(v.string(), v.maxLength(200));
const Uuid = v.pipe(v.string(), v.uuid());
const Call = v.variant(CALL, [
  v.object({ [CALL]: v.literal("overview") }),
  v.object({ [CALL]: v.literal("runs"), slug: Slug }),
  v.object({ [CALL]: v.literal("progress"), routineId: Uuid, sessionId: Uuid }),
  v.object({
    [CALL]: v.literal("run"),
    slug: Slug,
    key: v.pipe(v.string(), v.minLength(16), v.maxLength(200)),
    deployed: v.optional(v.literal("true")),
  }),
]);

/** The Routines view, as a handler to mount at any path. It inspects and runs routines, and never edits one. */
export function routinesView(options: ViewOptions): (request: Request) => Promise<Response> {
  if (typeof options?.authorize !== "function")
    throw new TypeError("routinesView needs authorize(request): the view can start runs.");
  const { authorize, manifest, tilde, timing, now = () => new Date() } = options;
  if (!manifest) throw new TypeError("routinesView needs a manifest, or a function that gives one.");
  resolveAccess(tilde);

  async function answer(call: v.InferOutput<typeof Call>, signal: AbortSignal): Promise<object> {
    const current = typeof manifest === "function" ? await manifest() : manifest;
    const reading = { tilde, timing, signal, now: now() };
    if (call[CALL] === "progress") {
      const scheduler = await openScheduler(current, reading);
      const routine = (await scheduler.list(reading)).find(({ id }) => id === call.routineId);
      if (!routine) throw new RoutineError("routine-not-deployed", "That routine is no longer deployed.");
      return scheduler.readRun(routine, { ...call, runId: "" }, reading);
    }
    if (call[CALL] === "overview") return overviewOf(await routineStatus(current, reading), reading.now);
    if (call[CALL] === "runs") return routineRuns(current, call.slug, { ...reading, limit: 10 });
    return runRoutine(current, call.slug, {
      tilde,
      timing,
      idempotencyKey: call.key,
      deployed: call.deployed !== undefined,
    });
  }

  return async (request) => {
    const verdict = await authorize(request);
    if (verdict && typeof verdict === "object" && "status" in verdict && "headers" in verdict) return verdict;
    if (verdict !== true)
      return fail(403, { code: "forbidden", message: "You are not allowed to see these routines." });
    const query = Object.fromEntries(new URL(request.url).searchParams);
    if (request.method !== (query[CALL] === "run" ? "POST" : "GET"))
      return fail(405, { code: "method", message: "Wrong method." });
    if (query[CALL] === undefined)
      return new Response(PAGE, { headers: { ...HEADERS, "content-type": "text/html; charset=utf-8" } });
    if (!isFromPage(request))
      return fail(403, { code: "cross-site", message: "Only the Routines page may make this call." });
    const call = v.safeParse(Call, query);
    if (!call.success)
      return fail(400, {
        code: "usage",
        message: "The page made a call that this server does not know.",
        hint: "Reload it.",
      });
    try {
      return Response.json(await answer(call.output, request.signal), { headers: HEADERS });
    } catch (error) {
      // Only our own errors are known to hold no prompt.
      if (!(error instanceof RoutineError))
        return fail(500, { code: "unexpected", message: "The server could not load the routines." });
      return fail(error.code.startsWith("tilde-") ? 502 : 409, error);
    }
  };
}

/** The header alone is enough, unless the host grants preflights for all its routes. */
function isFromPage({ headers, url }: Request): boolean {
  if (!headers.has(VIEW_HEADER)) return false;
  const [site, origin] = [headers.get("sec-fetch-site"), headers.get("origin")];
  if (site) return site === "same-origin";
  return (
    !origin || (URL.canParse(origin) && new URL(origin).host === (headers.get("x-forwarded-host") ?? new URL(url).host))
  );
}

function fail(status: number, { code, message, hint }: Failure): Response {
  return Response.json({ error: { code, message, hint } }, { status, headers: HEADERS });
}
