import { createParser } from "eventsource-parser";
import { type Rehearse, rehearsalTurn } from "../../run/rehearsal.js";
import type { RoutineTransport } from "../../run/transport.js";
import { signedMessage } from "../../tilde/rest/webhook.js";
import { chunkOf } from "./events.js";
import type { EndpointOptions } from "./options.js";
import { respond } from "./respond.js";

/** Runs the handler on the request that a tick would bring, and reads its answer as Tilde would. */
export function rehearser(options: EndpointOptions & { signingKey: string; timeoutMs: number }): Rehearse {
  return async (rehearsal) => {
    const turn = rehearsalTurn(rehearsal, options.timeoutMs, options.context !== false);
    const { transport, signal } = turn;
    const prompt = turn.promptFor(rehearsal.prompt);
    const signed = signedMessage(prompt, (transport as RoutineTransport).sessionId, options.signingKey);
    const request = new Request("http://localhost/", { method: "POST", ...signed, signal });
    const response = await respond(turn, () => options.handler(request, { transport, prompt, signal }));
    let text = "";
    const parser = createParser({
      onEvent({ data }) {
        const { type, delta } = chunkOf(data);
        if (type === "text-start" && text) text += "\n\n";
        if (type === "text-delta" && typeof delta === "string") text += delta;
      },
    });
    parser.feed(await response.text());
    return { ...(await turn.ended), text: text || undefined, usage: turn.witness.usage };
  };
}
