export type Memo<Key, Value> = (key: Key, make: () => Value) => Value;

/** Remembers up to `limit` values by key, and starts afresh when full. */
export function memo<Key, Value>(limit: number): Memo<Key, Value> {
  const values = new Map<Key, Value>();
  return (key, make) => {
    let value = values.get(key);
    if (value === undefined) {
      value = make();
      if (values.size >= limit) values.clear();
      values.set(key, value);
    }
    return value;
  };
}
