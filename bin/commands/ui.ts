import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { RoutineError, systemCode } from "../../runtime/base/errors.js";
import type { Manifest } from "../../runtime/model/manifest.js";
import { viewHandler } from "../../runtime/view/handler.js";
import { sourceReader } from "../../runtime/view/source.js";
import { basisOf } from "../basis.js";
import { currentManifest, requireFresh } from "../manifests.js";
import { withBinName } from "../output/terminal.js";
import type { CommonFlags, Outcome } from "../usage/command.js";

export async function ui(path: string | undefined, flags: CommonFlags & { port?: number }): Promise<Outcome> {
  // In the address and not a cookie, which every other port on this machine would be sent too.
  const token = randomBytes(24).toString("base64url");
  const digest = (text: string): Buffer => hash("sha256", text, "buffer");
  const command = withBinName("openbot routine ui").replace(/ ui$/, "");
  const manifest = (): Promise<Manifest> => currentManifest(path, flags);
  const checkManifest = (current: Manifest): unknown =>
    path &&
    requireFresh(current, path, flags).catch((error) => {
      throw error instanceof RoutineError ? new RoutineError(error.code, error.message, "Build again.") : error;
    });
  const authorize = ({ url }: Request): true | Response =>
    timingSafeEqual(digest(new URL(url).searchParams.get("token") ?? ""), digest(token)) ||
    new Response(`Open the whole address that "${command} ui" printed.`, { status: 403 });
  const first = await manifest().catch(async () => (await basisOf(path, flags)).from);
  const view = viewHandler({ authorize }, sourceReader({ manifest, checkManifest }, first), command);
  const server = serve({ fetch: view, hostname: "127.0.0.1", port: flags.port ?? 0, overrideGlobalObjects: false });
  await once(server, "listening").catch((error) => {
    throw new RoutineError(
      "port-unavailable",
      `Cannot listen on port ${flags.port} (${systemCode(error)}).`,
      "Choose another --port, or leave it out.",
    );
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`;
  return {
    json: { url },
    text: () =>
      `The Routines view: ${url}\nAnyone on this machine who has that address can run routines. Ctrl-C stops.`,
  };
}
