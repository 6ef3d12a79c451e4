import pMap from "p-map";
import { listAgents } from "./agents.js";
import type { Client } from "./client.js";
import { hasKind } from "./failure.js";
import { type Routine, RoutineService } from "./generated/tilde/management/v1/management_pb.js";
import { opensWithMarker } from "./marker.js";
import { isWholeRoutine } from "./routine.js";
import { inWaves, type WithFresh } from "./waves.js";

/** A list has no pages, and holds every prompt. */
const LIST_BYTES = 256 * 1024 * 1024;

export interface Listing {
  byId: Map<string, Routine>;
  byName: Map<string, Routine>;
}

export async function listRoutines(
  client: Client,
  agentId: string,
  signal: AbortSignal | undefined,
): Promise<Routine[]> {
  const { routines } = await client.read(
    RoutineService.method.listRoutines,
    { agentId },
    {
      action: "list routines",
      signal,
      maxBytes: LIST_BYTES,
      isWhole: ({ routines }) => routines.every(isWholeRoutine),
    },
  );
  return routines.filter((routine) => routine.agentId === agentId);
}

/** The routines with a marker on every other agent that the key may read, each with that agent's name. */
export async function listElsewhere(
  client: Client,
  ownId: string,
  signal: AbortSignal | undefined,
): Promise<[Routine, agentName: string][]> {
  const unlessHidden = (error: unknown): never[] => {
    if (hasKind(error, "denied", "not-found")) return [];
    throw error;
  };
  const others = (await listAgents(client, "", signal).catch(unlessHidden)).filter(({ id }) => id !== ownId);
  const lists = await pMap(
    others,
    async ({ id, name }) =>
      (await listRoutines(client, id, signal).catch(unlessHidden))
        .filter(({ prompt }) => opensWithMarker(prompt))
        .map((routine): [Routine, string] => [routine, name]),
    { concurrency: 16 },
  );
  return lists.flat();
}

/** For each agent, its routines as a list that begins after the call finds them. */
export function freshListings(client: Client): (agentId: string) => WithFresh<Listing> {
  const byAgent = new Map<string, WithFresh<Listing>>();
  return (agentId) => {
    const withFresh =
      byAgent.get(agentId) ??
      inWaves(async (signal) => {
        const routines = await listRoutines(client, agentId, signal);
        const by = (key: "id" | "name"): Map<string, Routine> =>
          new Map(routines.map((routine) => [routine[key], routine]));
        return { byId: by("id"), byName: by("name") };
      });
    byAgent.set(agentId, withFresh);
    return withFresh;
  };
}
