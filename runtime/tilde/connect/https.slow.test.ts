import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { runCli, succeed } from "../../../fixtures/testing/cli.js";
import { startConnect } from "../../../fixtures/testing/connect.js";
import { markdownRoutine, tempProject } from "../../../fixtures/testing/project.js";

test("a deploy works over https, and sends nothing to a server whose certificate it does not trust", async () => {
  const [tilde, cwd] = [await startConnect(), tempProject({ "routines/a.md": markdownRoutine() })];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out cert.pem -subj /CN=127.0.0.1";
  await succeed("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(cwd, name)));
  const front = createServer({ key, cert }, (socket) =>
    pipeline(socket, connect(Number(new URL(tilde.access.url).port), "127.0.0.1"), socket, () => {}),
  ).listen(0, "127.0.0.1");
  onTestFinished(() => void front.close());
  await once(front, "listening");
  const env = { ...tilde.env, TILDE_URL: `https://127.0.0.1:${front.address().port}` };
  await runCli(["build"], { cwd });

  const untrusted = await runCli(["deploy"], { cwd, env });
  expect([untrusted.stderr, tilde.calls]).toEqual([expect.stringMatching(/tilde-unreachable.*no trusted TLS/), []]);
  const trusted = await runCli(["deploy"], { cwd, env: { ...env, NODE_EXTRA_CA_CERTS: join(cwd, "cert.pem") } });
  expect([trusted.code, tilde.routine("a").enabled]).toEqual([0, true]);
});
