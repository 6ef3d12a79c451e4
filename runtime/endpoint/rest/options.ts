import type { RunOptions, TurnContext } from "../../run/options.js";
import type { TildeOptions } from "../../tilde/access.js";

export interface EndpointOptions extends RunOptions {
  /** The agent's webhook signing key. An unset one is an error, never an open door. */
  signingKey: string | undefined;
  /** Default: the environment, with `AGENT_<ID>_API_KEY` before `TILDE_API_KEY`. */
  tilde?: TildeOptions | undefined;
  /** Counted from the request's arrival. Default: 285 seconds. */
  timeoutMs?: number | undefined;
  /** Default: 16 MiB. */
  maxBodyBytes?: number | undefined;
  /** The agent's one ordinary handler. It gets a chat's request byte for byte, and a run's with `prompt` as its text. */
  handler(request: Request, context: TurnContext): Response | Promise<Response>;
}
