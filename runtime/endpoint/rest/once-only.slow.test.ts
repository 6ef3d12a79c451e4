import { onceOnly } from "../../../fixtures/contracts/once-only.js";
import { signedRequest } from "../../../fixtures/rest-simulator/delivery.js";
import { ACCOUNT } from "../../../fixtures/rest-simulator/state.js";
import { streamOf } from "../../../fixtures/testing/agent.js";
import { manifestOf } from "../../../fixtures/testing/manifest.js";
import { deployTo, startTilde } from "../../../fixtures/testing/tilde.js";
import { routineEndpoint } from "../../entries/endpoint.js";
import { parseEnding } from "../../model/ending.js";

onceOnly(async () => {
  const tilde = await startTilde();
  tilde.delivery.automatic = false;
  await deployTo(tilde, manifestOf([{ slug: "a", cron: "* * * * *" }]));
  return {
    fire: () => tilde.tick("a").turn,
    deploy: () => deployTo(tilde, manifestOf([{ slug: "a", cron: "17 3 1 1 *", prompt: "Something else." }])),
    setStopped: (isStopped) => tilde.edit("a", (routine) => Object.assign(routine, { enabled: !isStopped })),
    setFailing: (isFailing) => Object.assign(tilde, { intercept: () => (isFailing ? { status: 500 } : undefined) }),
    async deliver({ chat_request }, { store, work, hangUp }) {
      const endpoint = routineEndpoint({
        signingKey: ACCOUNT.signingKey,
        tilde: tilde.access,
        store,
        timeoutMs: 20_000,
        logger: { info() {}, error() {} },
        handler: () => work().then(() => streamOf({ type: "finish" })),
      });
      const request = signedRequest("http://localhost/", JSON.stringify(chat_request));
      const response = await endpoint(new Request(request, { signal: hangUp }));
      if (response.status !== 200) return { 202: "duplicate", 503: "unavailable" }[response.status];
      return parseEnding(await response.text()) ?? { status: "completed" };
    },
  };
});
