import { type HandlerOptions, viewHandler } from "./handler.js";
import { type SourceOptions, sourceReader } from "./source.js";

export interface ViewOptions extends SourceOptions, HandlerOptions {}

/** The Routines view, as a handler to mount at any path. It inspects and runs routines, and never edits one. */
export function routinesView(options: ViewOptions): (request: Request) => Promise<Response> {
  if (typeof options?.authorize !== "function")
    throw new TypeError("routinesView needs authorize(request): the view can start runs.");
  if (!options.manifest) throw new TypeError("routinesView needs a manifest, or a function that gives one.");
  return viewHandler(options, sourceReader(options));
}
