import { badReply } from "./call.js";
import type { Page } from "./replies.js";

const MAX_ITEMS = 200_000;
/** A page may be short or even empty, but not for ever. */
const MAX_IDLE_PAGES = 20;

/** The distinct items of every page, or of as many as `isEnough` needs. */
export async function readPages<Item extends { id: string }>(
  action: string,
  getPage: (token: string | undefined) => Promise<Page<Item>>,
  isEnough?: (items: Item[]) => boolean,
): Promise<{ items: Item[]; complete: boolean }> {
  const items: Item[] = [];
  const [ids, tokens] = [new Set<string>(), new Set<string>()];
  for (let token: string | undefined, idle = 0; ; ) {
    const page = await getPage(token);
    const before = items.length;
    for (const item of page.items) if (ids.size < ids.add(item.id).size) items.push(item);
    token = page.next_page_token;
    if (token === undefined || isEnough?.(items)) return { items, complete: token === undefined };
    idle = items.length > before ? 0 : idle + 1;
    if (tokens.has(token) || idle > MAX_IDLE_PAGES) throw badReply(action, "its page tokens go round in a loop");
    if (items.length > MAX_ITEMS) throw badReply(action, `it is past the limit of ${MAX_ITEMS} rows`);
    tokens.add(token);
  }
}
