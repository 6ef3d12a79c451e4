import * as v from "valibot";
import { chooseAccess } from "../tilde/open.js";
import { Call, crossSite } from "./calls.js";
import { failureOf } from "./failure.js";
import { Line, type LineOptions } from "./line.js";
import { overviewer } from "./overview.js";
import { CONTENT_POLICY, FORBIDDEN_PAGE, viewPage } from "./page.js";
import { CALL, type Failure, REPLY } from "./protocol.js";
import { runNow } from "./run-now.js";
import type { Source } from "./source.js";

export interface HandlerOptions extends LineOptions {
  /** Sees every request first. Only `true` lets it in. A `Response`, such as a redirect to sign in, is sent as it is. */
  authorize(request: Request): boolean | Response | Promise<boolean | Response>;
}

/** As our hints have it. */
const COMMAND = "openbot routine";

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": CONTENT_POLICY,
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

const FORBIDDEN = { code: "forbidden", message: "You are no longer signed in.", hint: "Sign in again." };
const UNKNOWN_CALL = {
  code: "usage",
  message: "The page made a call that this server does not know.",
  hint: "Reload it.",
};

/** `command` is what the reader types to reach our commands. */
export function viewHandler(
  options: HandlerOptions,
  readSource: () => Promise<Source>,
  command = COMMAND,
): (request: Request) => Promise<Response> {
  // Missing settings stop the server's start, not its first visit.
  chooseAccess(options);
  const html = viewPage(command);
  const overview = overviewer(new Line(options), readSource);

  return async (request) => {
    const verdict = await options.authorize(request);
    if (verdict && typeof verdict === "object" && "status" in verdict && "headers" in verdict) return verdict;
    const query = Object.fromEntries(new URL(request.url).searchParams);
    if (verdict !== true) return query[CALL] === undefined ? page(403, FORBIDDEN_PAGE) : refuse(403, FORBIDDEN);
    if (request.method !== (query[CALL] === "run" ? "POST" : "GET"))
      return refuse(405, { code: "method", message: "Wrong method." });
    if (query[CALL] === undefined) return page(200, html);
    const foreign = crossSite(request);
    if (foreign) return refuse(403, foreign);
    const { success, output: call } = v.safeParse(Call, query);
    if (!success) return refuse(400, UNKNOWN_CALL);
    const answer = await (call[CALL] === "run"
      ? runNow(new Line(options), readSource, call)
      : overview(call).catch((error) => ({ error: failureOf(error) })));
    for (const failure of ["error" in answer && answer.error, "sourceProblem" in answer && answer.sourceProblem])
      if (failure) failure.hint &&= failure.hint.replaceAll(`"${COMMAND} `, `"${command} `);
    return reply("error" in answer ? httpStatusOf(answer.error) : 200, answer);
  };
}

function httpStatusOf({ code }: Failure): number {
  return code === "unexpected" ? 500 : code.startsWith("tilde-") ? 502 : 409;
}

function page(status: number, html: string): Response {
  return new Response(html, { status, headers: { ...HEADERS, "content-type": "text/html; charset=utf-8" } });
}

function refuse(status: number, failure: Failure): Response {
  return reply(status, { error: { ...failure, notStarted: true } });
}

function reply(status: number, body: object): Response {
  return Response.json({ ...body, [REPLY]: true }, { status, headers: HEADERS });
}
