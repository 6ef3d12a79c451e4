// One request, through Node's own client. `status` makes two for each routine, and `fetch` would add half to its time.
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";

/** As much of a reply as we read. */
export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

const HEADERS_READ = ["content-type", "date", "retry-after"] as const;

/** It follows no redirect, and drops a reply as soon as that passes `maxBytes`. */
export function post(url: string, init: RequestInit, maxBytes: number): Promise<Reply | "too-large"> {
  const request = url.startsWith("https:") ? secureRequest : plainRequest;
  const headers = { ...Object.fromEntries(init.headers as Headers), "user-agent": "openbot-routines" };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers, signal: init.signal ?? undefined }, (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const limit = (bytes: number): void => {
        if (!(bytes > maxBytes)) return;
        resolve("too-large");
        response.destroy();
      };
      response.on("error", reject);
      limit(Number(response.headers["content-length"]));
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        limit(size);
      });
      response.on("end", () =>
        resolve({
          status: response.statusCode as number,
          headers: new Headers(HEADERS_READ.map((name): [string, string] => [name, response.headers[name] ?? ""])),
          text: Buffer.concat(chunks).toString(),
        }),
      );
    })
      .on("error", reject)
      .end(init.body);
  });
}
