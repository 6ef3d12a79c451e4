// Ids are a stored format: another derivation would orphan every deployed routine. docs/formats.md has a test vector.
import { hash } from "node:crypto";

export interface Owner {
  orgId: string;
  teamId: string;
  agentId: string;
}

/** The first 16 bytes of the SHA-256 of the parts as a JSON array, with the UUID v4 bits set. */
function deriveUuid(...parts: string[]): string {
  const hex = hash("sha256", JSON.stringify(parts));
  const variant = ((Number.parseInt(hex.charAt(16), 16) & 0b11) | 0b1000).toString(16);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

export function routineIdOf({ orgId, teamId, agentId }: Owner, slug: string): string {
  return deriveUuid("openbot-routine", orgId, teamId, agentId, slug);
}

export function triggerIdOf({ orgId, teamId, agentId }: Owner, slug: string): string {
  return deriveUuid("openbot-routine-trigger", orgId, teamId, agentId, slug);
}

export function runIdOf(routineId: string, idempotencyKey: string): string {
  return deriveUuid("openbot-routine-run", routineId, idempotencyKey);
}
