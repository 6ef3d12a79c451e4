/** The promise's result, or a `TimeoutError` after `ms`. The work itself goes on. */
export function within<T>(ms: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new DOMException(`No answer in ${ms} ms.`, "TimeoutError")), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** The body, or undefined as soon as it passes the limit. */
export async function readBody(
  message: Request | Response,
  maxBytes: number,
): Promise<Buffer<ArrayBuffer> | undefined> {
  if (Number(message.headers.get("content-length")) > maxBytes) return undefined;
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Not cancelled when it is too large: that could close the connection before the refusal is sent.
  const reader = message.body?.getReader();
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    size += next.value.length;
    if (size > maxBytes) return undefined;
    chunks.push(next.value);
  }
  return Buffer.concat(chunks);
}
