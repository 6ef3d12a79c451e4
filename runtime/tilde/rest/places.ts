// A create has no version, so it would replace whatever has taken its id while a plan waited for approval.
import pMap from "p-map";
import { CONCURRENCY, PAGE_SIZE } from "./client.js";
import type { CallOptions, RemoteRoutine, RestClient } from "./records.js";

export interface Places {
  /** Learns from a plan's list how long a list is, and how many of the source's ids are yet to be made. */
  noteList(remotes: RemoteRoutine[], wanted: Iterable<string>): void;
  /** A read has just shown that nothing has this id. */
  noteFree(id: string): void;
  /** Whether the id is free for one create. */
  take(id: string, options?: CallOptions): Promise<boolean>;
  /** The routines that have these ids. */
  read(ids: string[], options?: CallOptions): Promise<RemoteRoutine[]>;
}

/** Reads routines one by one or all together, whichever takes fewer calls. */
export function placesOf(client: RestClient): Places {
  let [pages, creates] = [1, 1];
  const seenFree = new Set<string>();
  let taken: Promise<Set<string>> | undefined;

  return {
    noteList(remotes, wanted) {
      const ids = new Set(remotes.map(({ id }) => id));
      pages = Math.ceil(remotes.length / PAGE_SIZE);
      creates = [...wanted].filter((id) => !ids.has(id)).length;
    },

    noteFree: (id) => void seenFree.add(id),

    async take(id, options) {
      if (seenFree.delete(id)) return true;
      if (creates < pages) return !(await client.getRoutine(id, options));
      taken ??= client.listRoutines(options).then((remotes) => new Set(remotes.map((remote) => remote.id)));
      const ids = await taken.catch((error) => {
        taken = undefined;
        throw error;
      });
      if (ids.has(id)) return false;
      ids.add(id);
      return true;
    },

    async read(ids, options) {
      const wanted = new Set(ids);
      if (ids.length >= pages) return (await client.listRoutines(options)).filter(({ id }) => wanted.has(id));
      const found = await pMap(ids, (id) => client.getRoutine(id, options), { concurrency: CONCURRENCY });
      return found.filter((remote) => remote !== undefined);
    },
  };
}
