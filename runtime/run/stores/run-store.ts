/** Where an endpoint's instances agree on which of them starts a turn. Keys are letters, digits and `-`. */
export interface RunStore {
  /**
   * Atomically sets the key for `ttlMs` unless it is set. Of all who claim a key at once, one gets `true`.
   * `durable: false`, which a store may ignore, says that the claim need not reach a disk before a later one does.
   */
  claim(key: string, value: string, ttlMs: number, options?: { durable?: boolean }): Promise<boolean>;
  /** Undefined once the key has expired. */
  read(key: string): Promise<string | undefined>;
  /** Removes the key if it still holds this value. */
  release(key: string, value: string): Promise<void>;
}
