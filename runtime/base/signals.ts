import { setMaxListeners } from "node:events";

/** A follower of the signal that many calls can listen to at once without Node warning of a leak. */
export function shared(signal: AbortSignal | undefined): AbortSignal | undefined {
  const follower = signal && AbortSignal.any([signal]);
  if (follower) setMaxListeners(0, follower);
  return follower;
}
