// Tilde's replies, checked and put in our terms. Replies may hold more than is named here.
import * as v from "valibot";
import { splitMarker } from "../../model/marker.js";
import { StampSchema } from "../../model/stamp.js";
import type { components } from "./api.generated.js";
import { fromTildeCron } from "./cron.js";
import type { Execution, RemoteAgent, RemoteRoutine, RemoteTrigger, Turn } from "./records.js";
import { ChatRequest, inputOf } from "./webhook.js";

export type Wire = components["schemas"];

/** The parts of a routine that a write must send back, since a PUT replaces them all. */
export interface Kept {
  metadata: Record<string, unknown>;
  authorization: Wire["AccessModes"];
  triggers: Wire["Trigger"][];
}

export const STAMP_KEY = "openbot_routine";

const Text = v.pipe(
  v.nullish(v.string()),
  v.transform((text) => text || undefined),
);
const Time = v.pipe(
  v.string(),
  v.transform((text) => new Date(text)),
  v.date(),
);
const MaybeTime = v.pipe(
  v.nullish(Time),
  v.transform((time) => time ?? undefined),
);

const TriggerSchema = v.looseObject({
  id: v.string(),
  kind: v.string(),
  enabled: v.boolean(),
  schedule: Text,
  next_run_at: MaybeTime,
  last_run_at: MaybeTime,
  last_session_id: Text,
});

function recordOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value && !Array.isArray(value) ? (value as Record<string, unknown>) : {};
}

export const RoutineReply = v.pipe(
  v.object({
    id: v.string(),
    org_id: v.string(),
    team_id: v.string(),
    agent_id: v.string(),
    name: v.string(),
    instruction: v.string(),
    enabled: v.boolean(),
    version: v.number(),
    authorization: v.looseObject({}),
    triggers: v.array(TriggerSchema),
    metadata: v.optional(v.unknown()),
    created_at: MaybeTime,
    updated_at: Time,
    last_run_at: MaybeTime,
    last_session_id: Text,
  }),
  v.transform((row): RemoteRoutine => {
    const metadata = recordOf(row.metadata);
    const stamp = v.safeParse(StampSchema, metadata[STAMP_KEY]);
    const triggers = row.triggers.map(
      (trigger): RemoteTrigger => ({
        id: trigger.id,
        enabled: trigger.enabled,
        isEvent: trigger.kind !== "schedule",
        cron: trigger.kind === "schedule" ? fromTildeCron(trigger.schedule ?? "") : undefined,
        nextRunAt: trigger.next_run_at,
        lastSessionId: trigger.last_session_id,
      }),
    );
    return {
      id: row.id,
      orgId: row.org_id,
      teamId: row.team_id,
      agentId: row.agent_id,
      name: row.name,
      instruction: row.instruction,
      enabled: row.enabled,
      version: row.version,
      triggers,
      stamp: stamp.success ? stamp.output : undefined,
      lastSessionId: row.last_session_id,
      lastRunAt: row.last_run_at ?? row.triggers[0]?.last_run_at,
      createdAt: row.created_at,
      updatedAt: row.updated_at,
      kept: { metadata, authorization: row.authorization, triggers: row.triggers },
    };
  }),
);

export const AgentReply = v.pipe(
  v.looseObject({ id: v.string(), org_id: v.string(), team_id: v.string(), status: v.string() }),
  v.transform((row): RemoteAgent => {
    // Older replies hold these inside `configuration`.
    const field = (name: keyof Wire["ChatKitAgent"]): unknown => row[name] ?? recordOf(row.configuration)[name];
    const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
    return {
      id: row.id,
      orgId: row.org_id,
      teamId: row.team_id,
      enabled: row.status === "enabled",
      endpointUrl: text(field("endpoint_url")),
      tunnelled: Boolean(field("local_running_endpoint")),
      concurrencyPolicy: text(field("concurrency_policy")),
    };
  }),
);

export const ExecutionReply = v.pipe(
  v.object({
    id: v.string(),
    status: v.string(),
    started_at: Time,
    completed_at: MaybeTime,
    error: Text,
    session_id: Text,
    trigger_id: Text,
    signal_delivery_id: Text,
  }),
  v.transform(
    (row): Execution => ({
      id: row.id,
      triggerId: row.trigger_id,
      signalDeliveryId: row.signal_delivery_id,
      startedAt: row.started_at,
      completedAt: row.completed_at,
      // The status words are unknown, so they can add a failure but never vouch for a success.
      errorText: row.error ?? (/fail|error|timed?.?out|cancel|abort|expire/i.test(row.status) ? row.status : undefined),
      sessionId: row.session_id,
    }),
  ),
);

/** Keeps only the kind of `chat_request`, which holds the prompt. */
export const TurnReply = v.pipe(
  v.object({
    id: v.string(),
    status: v.picklist(["pending", "running", "completed", "failed", "cancelled"] satisfies Wire["TurnStatus"][]),
    created_at: Time,
    error_message: Text,
    chat_request: v.fallback(ChatRequest, { messages: [] }),
  }),
  v.transform(
    (row): Turn => ({
      id: row.id,
      kind: kindOf(row.chat_request),
      status: row.status,
      createdAt: row.created_at,
      errorText: row.error_message,
    }),
  ),
);

function kindOf(request: v.InferOutput<typeof ChatRequest>): Turn["kind"] {
  const { kind, messages } = inputOf(request);
  if (kind === "job") return "chat";
  return kind !== "message" ? kind : messages.some(({ text }) => splitMarker(text)) ? "firing" : "chat";
}

export const RunReply = v.object({ session_id: v.string() });
export const DeleteReply = v.object({ deleted: v.boolean() });
export const ErrorReply = v.object({ message: v.string() });

export interface Page<Item> {
  items: Item[];
  next_page_token?: string | undefined;
}

export function pageOf<Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Page<Item>> {
  return v.object({ items: v.array(item), next_page_token: Text });
}
