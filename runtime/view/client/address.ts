/** What the page shows, as its address says it. */
export interface Address {
  filter: string;
  routine?: string | undefined;
  /** Where the open routine's history starts. */
  before?: string | undefined;
}

export const FILTER_LENGTH = 2000;

export function readAddress(): Address {
  const query = new URLSearchParams(location.search);
  const before = query.get("before") ?? "";
  return {
    filter: (query.get("filter") ?? "").slice(0, FILTER_LENGTH),
    routine: query.get("routine")?.slice(0, 200) || undefined,
    before: /^2\d{3}-/.test(before) && Date.parse(before) ? new Date(before).toISOString() : undefined,
  };
}

/** The rest of the query is kept, since it may hold a token. */
export function urlOf({ filter, routine, before }: Address): URL {
  const url = new URL(location.origin + location.pathname + location.search);
  for (const [name, value] of Object.entries({ filter, routine, before })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}
