import type { ConnectAccess } from "./access.js";
import { badReply } from "./failure.js";

export const PAGE_SIZE = 100;
const MOST_PAGES = 200;

/** Reads pages until there are `enough` items or no more. `page` gives its items and the next page's token. */
export async function readPages<Item>(
  access: ConnectAccess,
  action: string,
  page: (token: string) => Promise<[items: Item[], next: string]>,
  enough = Number.POSITIVE_INFINITY,
): Promise<{ items: Item[]; hasMore: boolean }> {
  const items: Item[] = [];
  const tokens = new Set<string>();
  for (let token = ""; !tokens.has(token) && tokens.size < MOST_PAGES; ) {
    tokens.add(token);
    const [found, next] = await page(token);
    for (const item of found) items.push(item);
    if (!next || items.length >= enough) return { items, hasMore: next !== "" };
    token = next;
  }
  throw badReply(access, action, `its pages repeat, or are past the limit of ${MOST_PAGES}`, false);
}
